//! Moving and asking allocate nothing, once the caller's buffers have grown.

use tilewire_collide::{Body, move_box_among, overlap, push_out, sweep, tiles_touched};

use crate::random::for_seeds;

#[test]
fn no_move_or_query_allocates() {
    for_seeds(200, |random| {
        let (scene, options, offset) = (random.any_scene(), random.options(), random.offset());
        let (start, solids) = (scene.start, random.solids(scene.start));
        let mut body = Body::new(start)
            .with_velocity([9.0, 2.0])
            .with_acceleration([0.0, -90.0]);
        let (mut path, mut touched) = (Vec::with_capacity(256), Vec::with_capacity(1024));
        let counts = allocation_counter::measure(|| {
            move_box_among(&scene, &solids, start, offset, &options).unwrap();
            body.step(&scene, 0.05, &options).unwrap();
            body.step_traced(&scene, &solids, 0.05, &options, &mut path)
                .unwrap();
            tiles_touched(start.size(), &path, &mut touched).unwrap();
            sweep(&scene, start, offset).unwrap();
            overlap(&scene, start).unwrap();
            push_out(&scene, start, 1.0).unwrap();
        });
        assert_eq!(counts.count_total, 0);
    });
}
