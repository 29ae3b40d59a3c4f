//! From an editor's file to a room for each of its levels.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use tilewire::collide::{Offset, Size, TilePos, Tiles, push_out};
use tilewire::{Aabb, Body, MAIN_ROOM, Shape, TileMap, World, printable};
use tilewire_kit::game::Failure;
use tilewire_kit::{Level as Walls, Levels, MapArgs, Passable};
use tilewire_level::{Direction, Disk, Files, Level, Object, ObjectRef, Source};

use super::{Rooms, TILES_PNG};
use crate::rules::{Coop, HERO_SIZE, Thing, falling, tile};
use crate::scenery::Scenery;

/// A player who comes this close to a level's border crosses it.
const EDGE_TILES: f64 = 0.0625;

/// What an object of a level stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Start,
    Crate,
    Beetle,
    Gem,
    Switch,
    Bell,
    Gate,
    Door,
    Flag,
}

/// Reads the file that the flags name, or else the built-in one.
pub(super) fn rooms(map: &MapArgs) -> Result<Rooms, Failure> {
    let built_in = Files::new()
        .with("coop.ldtk", include_bytes!("../../levels/coop.ldtk"))
        .with("tiles.png", TILES_PNG)
        .with("meadow.png", include_bytes!("../../levels/meadow.png"))
        .with("grotto.png", include_bytes!("../../levels/grotto.png"))
        .with("keep.png", include_bytes!("../../levels/keep.png"));
    let (source, path): (&dyn Source, _) = match &map.map {
        Some(path) => (&Disk, path.as_path()),
        None => (&built_in, Path::new("coop.ldtk")),
    };
    let levels = map.load_all(source, path, hero_size())?;
    let mut rooms = BTreeMap::new();
    for (index, (level, walls)) in levels.project.levels.iter().zip(&levels.walls).enumerate() {
        let name = &level.name;
        let walls = walls.as_ref().map_err(|cause| cause.to_string().into());
        match walls.and_then(|walls| build(&levels, level, walls, source)) {
            Ok(world) => _ = rooms.insert(room_name(&levels, index), world),
            Err(cause) if index == levels.first => {
                return Err(format!("{}: level {name:?}: {cause}", path.display()).into());
            }
            Err(cause) => log::warn!("level {name:?} is left out: {cause}"),
        }
    }
    close_dead_ends(&mut rooms);
    Ok(rooms)
}

/// Takes away the doors and the borders that lead into levels which are left out.
fn close_dead_ends(rooms: &mut Rooms) {
    let names = BTreeSet::from_iter(rooms.keys().cloned());
    for entity in rooms.values_mut().flat_map(|it| it.entities.iter_mut()) {
        if let Thing::Door { room, .. } | Thing::Edge { room, .. } = &entity.state
            && !names.contains(room)
        {
            entity.despawn();
        }
    }
}

fn hero_size() -> Size {
    Size::from_tiles(HERO_SIZE[0], HERO_SIZE[1]).expect("it is a size")
}

/// Levels may share a name, so rooms go by number.
fn room_name(levels: &Levels, index: usize) -> String {
    match index == levels.first {
        true => MAIN_ROOM.into(),
        false => index.to_string(),
    }
}

fn build(
    levels: &Levels,
    level: &Level,
    walls: &Walls,
    source: &dyn Source,
) -> Result<World<Coop>, Failure> {
    let mut world = World::new(Coop, tiles(level, walls)?);
    world.server_only = Some(start(&world, level, walls)?);
    spawn_objects(&mut world, levels, level)?;
    spawn_edges(&mut world, levels, level)?;
    let gems = world.entities.iter().filter(|it| it.state == Thing::Gem);
    world.global.gems = gems.count() as u32;
    world.global.vigour = vigour(level);
    world.global.title = printable(&level.name);
    world.global.scenery = Scenery::pack(level, source, |object| role(object).is_some());
    Ok(world)
}

fn tiles(level: &Level, walls: &Walls) -> Result<TileMap<u8>, Failure> {
    let [width, height] = level.size;
    let grids = Vec::from_iter(level.layers.iter().filter_map(|layer| layer.grid.as_ref()));
    let mut tiles = TileMap::new(level.size, 1)?;
    for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
        let middle = [x, y].map(|tiles| f64::from(tiles) + 0.5);
        let cells = grids.iter().filter_map(|grid| grid.at(middle));
        let is = |names: &[&str]| (cells.clone()).any(|it| names.iter().any(|name| it.is(name)));
        let has = |kind| (cells.clone()).any(|it| Passable::of(it) == Some(kind));
        // A layer that `--layer` chooses may have a grid of another size than the level's.
        let [column, row] = [(0, walls.width()), (1, walls.height())]
            .map(|(axis, cells)| middle[axis] * f64::from(cells) / f64::from(level.size[axis]));
        let shape = walls.shape(TilePos::new(column as i32, row as i32));
        let tile = if has(Passable::Ladder) || is(&["ladder", "ladders"]) {
            match tiles.get([x, y - 1]) {
                Some(tile::LADDER | tile::LADDER_TOP) | None => tile::LADDER,
                Some(_) => tile::LADDER_TOP,
            }
        } else if is(&["spikes", "spike", "lava"]) {
            tile::SPIKES
        } else if shape == Shape::EMPTY && (has(Passable::Water) || is(&["water"])) {
            tile::WATER
        } else {
            Shape::ALL.iter().take_while(|&&it| it != shape).count() as u8
        };
        tiles.set([x, y], tile)?;
    }
    Ok(tiles)
}

/// The level's own start, or else the leftmost floor of its largest cave.
fn start(world: &World<Coop>, level: &Level, walls: &Walls) -> Result<Aabb, Failure> {
    let [width, height] = HERO_SIZE;
    let marks = level.objects().filter(|it| role(it) == Some(Role::Start));
    let marked = marks.filter_map(|mark| mark.standing(width, height).ok());
    let floors = std::iter::once_with(|| {
        let mut floors = walls.spawns(hero_size());
        floors.sort_by_key(|aabb| aabb.center().tile().x);
        floors
    });
    let is_safe = |aabb: &Aabb| world.terrain.tile(aabb.center().tile()) != Some(tile::SPIKES);
    let places = marked.chain(floors.flatten());
    let mut free = places.filter_map(|aabb| push_out(&world.terrain, aabb, 1.0).ok()?);
    Ok(free
        .find(is_safe)
        .ok_or("there is no safe place to start")?)
}

/// A level that was drawn for a hero of more than two tiles has ledges and gaps to match.
fn vigour(level: &Level) -> f32 {
    let mark = level.objects().find(|it| role(it) == Some(Role::Start));
    let height = mark.map_or(0.0, |mark| mark.rect.size[1]);
    (height / 2.0).clamp(1.0, 4.0).sqrt() as f32
}

/// An object goes by its kind or its name. Other games' usual words count too.
fn role(object: &Object) -> Option<Role> {
    let named = |name: &String| match name.to_ascii_lowercase().as_str() {
        "start" | "player" | "hero" | "spawn" | "player-start" => Some(Role::Start),
        "crate" | "block" => Some(Role::Crate),
        "beetle" | "mob" | "enemy" => Some(Role::Beetle),
        "gem" | "coin" => Some(Role::Gem),
        "switch" => Some(Role::Switch),
        "bell" => Some(Role::Bell),
        "flag" => Some(Role::Flag),
        "gate" if !switches(object).is_ok_and(|all| all.is_empty()) => Some(Role::Gate),
        "door" if object.field::<&ObjectRef>("leads_to").is_ok() => Some(Role::Door),
        _ => None,
    };
    named(&object.kind).or_else(|| named(&object.name))
}

/// What a gate names. A field that is unset names nothing, as one that is absent.
fn switches(gate: &Object) -> Result<Vec<&ObjectRef>, Failure> {
    if !gate.fields.iter().any(|(name, _)| name == "opened_by") {
        return Ok(Vec::new());
    }
    // Tiled has no lists of objects, so a gate there has one switch.
    let one = gate.field("opened_by").map(|one| vec![one]);
    let all: Vec<Option<&ObjectRef>> = one.or_else(|_| gate.field("opened_by"))?;
    Ok(all.into_iter().flatten().collect())
}

fn spawn_objects(world: &mut World<Coop>, levels: &Levels, level: &Level) -> Result<(), Failure> {
    let mut objects = Vec::from_iter(level.objects().filter_map(|it| Some((it, role(it)?))));
    // Gates name their switches, so they come last.
    objects.sort_by_key(|&(_, role)| role == Role::Gate);
    let mut ids = BTreeMap::new();
    for (object, role) in objects {
        let fixed = |width, height| object.standing(width, height).map(Body::new);
        let (body, thing) = match role {
            Role::Start => continue,
            Role::Crate => {
                let home = object.standing(0.875, 0.875)?;
                (falling(home), Thing::Crate(home))
            }
            Role::Beetle => {
                let (faces_left, daze) = (true, 0.0);
                let body = falling(object.standing(0.875, 0.625)?);
                (body, Thing::Beetle { faces_left, daze })
            }
            Role::Gem => {
                let [x, y] = object.rect.center();
                let aabb = Aabb::from_tiles(x - 0.25, y - 0.25, 0.5, 0.5)?;
                (Body::new(aabb), Thing::Gem)
            }
            Role::Switch => (fixed(0.75, 0.25)?, Thing::Switch(false)),
            Role::Bell => (fixed(1.0, 1.0)?, Thing::Bell(false)),
            Role::Flag => (fixed(1.0, 2.0)?, Thing::Flag),
            Role::Gate => {
                let id = |it: &ObjectRef| ids.get(it.object.as_str()).copied();
                let needs = switches(object)?.into_iter().map(id).collect::<Option<_>>();
                let needs = needs.ok_or("a gate's switch is not in its level")?;
                let is_open = false;
                (Body::new(object.aabb()?), Thing::Gate { needs, is_open })
            }
            Role::Door => match door(levels, object.field("leads_to")?) {
                Ok(door) => (fixed(1.0, 1.75)?, door),
                Err(cause) => {
                    log::warn!("a door in level {:?} is left out: {cause}", level.name);
                    continue;
                }
            },
        };
        ids.insert(object.id.as_str(), world.entities.spawn(body, thing).id());
    }
    Ok(())
}

fn door(levels: &Levels, leads_to: &ObjectRef) -> Result<Thing, Failure> {
    let missing = "it leads to an object that is not there";
    let (level, other_side) = levels.project.object(leads_to).ok_or(missing)?;
    let mut all = levels.project.levels.iter();
    let index = all.position(|it| it.id == level.id).ok_or(missing)?;
    Ok(Thing::Door {
        room: room_name(levels, index),
        arrival: other_side.standing(HERO_SIZE[0], HERO_SIZE[1])?,
    })
}

/// Lays a thin strip along each border with another level.
fn spawn_edges(world: &mut World<Coop>, levels: &Levels, level: &Level) -> Result<(), Failure> {
    let size = level.size.map(f64::from);
    for neighbour in &level.neighbours {
        let (axis, is_far) = match neighbour.direction {
            Direction::Left => (0, false),
            Direction::Right => (0, true),
            Direction::Above => (1, false),
            Direction::Below => (1, true),
            _ => continue,
        };
        let along = 1 - axis;
        let length = f64::from(levels.project.levels[neighbour.level].size[along]);
        let [from, to] =
            [0.0, length].map(|it| (neighbour.offset[along] + it).clamp(0.0, size[along]));
        let (mut corner, mut extent) = ([from; 2], [to - from; 2]);
        corner[axis] = if is_far { size[axis] - EDGE_TILES } else { 0.0 };
        extent[axis] = EDGE_TILES;
        // The player arrives wholly on the other side, clear of the strip that leads back.
        let mut shift = neighbour.offset.map(|tiles| -tiles);
        shift[axis] += (HERO_SIZE[axis] + 3.0 * EDGE_TILES) * if is_far { 1.0 } else { -1.0 };
        if from < to {
            let strip = Aabb::from_tiles(corner[0], corner[1], extent[0], extent[1])?;
            let room = room_name(levels, neighbour.level);
            let shift = Offset::from_tiles(shift[0], shift[1])?;
            world
                .entities
                .spawn(Body::new(strip), Thing::Edge { room, shift });
        }
    }
    Ok(())
}
