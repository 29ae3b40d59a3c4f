//! The built-in levels, ready-made for a page.
//!
//! A page cannot read other files, so the readers of LDtk and Tiled would only make its download a
//! quarter larger. The test below keeps `coop.baked` in step with `coop.ldtk`.

use tilewire::codec::decode;
use tilewire::{Aabb, Body, Decode, Encode, TileMap, World};
use tilewire_kit::game::Failure;

use super::Rooms;
use crate::{Coop, Stage, Thing};

#[derive(Encode, Decode)]
struct Baked {
    room: String,
    size: [i32; 2],
    /// Row by row.
    tiles: Vec<u8>,
    /// In the order of their ids, which they get again.
    entities: Vec<(Body, Thing)>,
    stage: Stage,
    start: Option<Aabb>,
}

pub(super) fn rooms() -> Result<Rooms, Failure> {
    let mut rooms = Rooms::new();
    for baked in decode::<Vec<Baked>>(include_bytes!("../../levels/coop.baked"))? {
        let mut tiles = TileMap::new(baked.size, 1)?;
        for (place, tile) in places(baked.size).zip(baked.tiles) {
            tiles.set(place, tile)?;
        }
        let mut world = World::new(Coop, tiles);
        for (body, thing) in baked.entities {
            world.entities.spawn(body, thing);
        }
        (world.global, world.server_only) = (baked.stage, baked.start);
        rooms.insert(baked.room, world);
    }
    Ok(rooms)
}

fn places([width, height]: [i32; 2]) -> impl Iterator<Item = [i32; 2]> {
    (0..height).flat_map(move |y| (0..width).map(move |x| [x, y]))
}

#[cfg(test)]
mod tests {
    use tilewire::codec::encode;
    use tilewire_kit::MapArgs;

    use super::*;
    use crate::levels::edited;
    use crate::scenery::Scenery;

    fn bake((room, world): (&String, &World<Coop>)) -> Baked {
        let size = world.terrain.tiles().size();
        let entities = world.entities.iter();
        Baked {
            room: room.clone(),
            size,
            tiles: places(size)
                .filter_map(|it| world.terrain.tile(it))
                .collect(),
            entities: entities.map(|it| (it.body, it.state.clone())).collect(),
            stage: world.global.clone(),
            start: world.server_only,
        }
    }

    #[test]
    fn a_page_has_the_levels_of_the_ldtk_file() {
        let fresh = edited::rooms(&MapArgs::default()).unwrap();
        if std::env::var_os("BAKE").is_some() {
            let mut bytes = Vec::new();
            encode(&Vec::from_iter(fresh.iter().map(bake)), &mut bytes).unwrap();
            let path = concat!(env!("CARGO_MANIFEST_DIR"), "/levels/coop.baked");
            return std::fs::write(path, bytes).unwrap();
        }
        let hashed = |(room, mut world): (String, World<Coop>)| {
            // Another version of the compressor may pack the same art in other bytes.
            let art = Scenery::unpack(&std::mem::take(&mut world.global.scenery)).unwrap();
            encode(&art, &mut world.global.scenery).unwrap();
            (room, world.state_hash().unwrap())
        };
        let [fresh, baked] = [fresh, rooms().unwrap_or_default()]
            .map(|it| Vec::from_iter(it.into_iter().map(hashed)));
        assert!(
            fresh == baked,
            "run `BAKE=1 cargo test -p tilewire-coop --lib`"
        );
    }
}
