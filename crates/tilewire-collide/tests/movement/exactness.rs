//! The mover against the reference, on random maps with every shape.

use tilewire_collide::{
    Aabb, Offset, Position, Side, move_and_slide, move_box, move_box_traced, overlap, sweep,
};

use crate::random::for_seeds;
use crate::reference::{Reference, State};
use crate::scenes::PLAIN;

/// Each scene is moved in this many times, so that most moves start against something.
const MOVES: usize = 6;

#[track_caller]
fn assert_near(reference: &Reference, found: Aabb, exact: &State) {
    let found = found.position().to_units().map(f64::from);
    let contacts = reference.contacts(exact);
    for axis in 0..2 {
        let against_face = contacts.iter().any(|(_, _, normal)| normal[1 - axis] == 0);
        let on_slope = contacts.iter().any(|(_, _, normal)| !normal.contains(&0));
        let tolerance = if against_face && !on_slope { 0.0 } else { 2.0 };
        assert!(
            (found[axis] - exact.units()[axis]).abs() <= tolerance,
            "{found:?} is not {:?}",
            exact.units()
        );
    }
}

#[test]
fn a_slide_ends_where_the_reference_does_and_never_in_a_solid() {
    for_seeds(1_500, |random| {
        let scene = random.scene();
        let (reference, mut aabb) = (scene.reference(), scene.start);
        for _ in 0..MOVES {
            let offset = random.offset();
            let moved = move_and_slide(&scene, aabb, offset).unwrap();
            assert_near(&reference, moved.aabb(), &reference.slide(aabb, offset));
            assert!(reference.is_free(moved.aabb()) && !moved.started_inside());
            aabb = moved.aabb();
        }
    });
}

#[test]
fn contacts_are_the_faces_touched_at_the_end() {
    for_seeds(1_500, |random| {
        let scene = random.scene();
        let (reference, mut aabb) = (scene.reference(), scene.start);
        for _ in 0..MOVES {
            let moved = move_and_slide(&scene, aabb, random.offset()).unwrap();
            aabb = moved.aabb();
            let touched = reference.contacts(&State::at(aabb));
            for side in Side::ALL {
                let mut faces = touched.iter().filter(|face| face.0 == side);
                let Some(contact) = moved.contacts().on(side) else {
                    assert_eq!(faces.next(), None);
                    continue;
                };
                let &(_, _, [x, y]) = faces
                    .clone()
                    .find(|face| Some(face.1) == contact.tile())
                    .unwrap();
                let is_valley = x != 0 && y != 0 && faces.any(|face| face.2 == [-x, y]);
                let x = if is_valley && !contact.is_slope() {
                    0
                } else {
                    x
                };
                let length = ((x * x + y * y) as f64).sqrt();
                assert_eq!(
                    contact.normal(),
                    [x, y].map(|part| (part as f64 / length) as f32)
                );
            }
        }
    });
}

#[test]
fn a_sweep_hits_when_and_where_the_reference_does() {
    for_seeds(1_500, |random| {
        let scene = random.scene();
        let (reference, mut aabb) = (scene.reference(), scene.start);
        for _ in 0..MOVES {
            let offset = random.offset();
            let (hit, exact) = (
                sweep(&scene, aabb, offset).unwrap(),
                reference.sweep(aabb, offset),
            );
            assert_eq!(hit.is_some(), exact.is_some());
            let Some((hit, exact)) = hit.zip(exact) else {
                continue;
            };
            aabb = hit.aabb();
            assert_near(&reference, aabb, &exact);
            assert!(reference.is_free(aabb));
            assert_eq!(hit.time(), exact.share());
        }
    });
}

#[test]
fn no_path_passes_through_a_solid_whatever_the_options() {
    for_seeds(600, |random| {
        let (scene, options) = (random.scene(), random.options());
        let (reference, mut aabb, mut path) = (scene.reference(), scene.start, Vec::new());
        for _ in 0..MOVES {
            let moved =
                move_box_traced(&scene, &[], aabb, random.offset(), &options, &mut path).unwrap();
            assert_eq!(
                [path[0], path[path.len() - 1]],
                [aabb.position(), moved.position()]
            );
            let at = |position: Position| Aabb::new(position, aabb.size()).unwrap();
            for leg in path.windows(2) {
                assert!(reference.is_free(at(leg[1])));
                for quarters in 1..4 {
                    let part = Offset::from_units(
                        (leg[1] - leg[0])
                            .to_units()
                            .map(|units| (units * quarters / 4) as i32),
                    );
                    let on_the_way = at(leg[0].moved_by(part).unwrap());
                    assert!(
                        reference
                            .depths(on_the_way)
                            .all(|(_, half_units)| half_units <= 4)
                    );
                }
            }
            let top = path.iter().map(|position| position.to_units()[1]).max();
            assert_eq!(Some(moved.peak().to_units()[1]), top);
            aabb = moved.aabb();
        }
    });
}

#[test]
fn a_box_that_starts_inside_goes_no_deeper_into_any_tile() {
    for_seeds(3_000, |random| {
        let scene = random.any_scene();
        let reference = scene.reference();
        let moved = move_box(&scene, scene.start, random.offset(), &PLAIN).unwrap();
        assert_eq!(moved.started_inside(), !reference.is_free(scene.start));
        for (before, after) in reference
            .depths(scene.start)
            .zip(reference.depths(moved.aabb()))
        {
            assert!(after <= before, "{before:?} became {after:?}");
        }
    });
}

#[test]
fn overlap_agrees_with_the_reference() {
    for_seeds(400, |random| {
        let scene = random.any_scene();
        let (reference, start) = (scene.reference(), scene.start);
        let overlapped = reference
            .depths(start)
            .filter(|&(_, depth)| depth > 0)
            .map(|(tile, _)| tile);
        assert_eq!(overlap(&scene, start), Ok(overlapped.min()));
    });
}
