//! A game, and a path that mistreats its packets.

use arbitrary::Arbitrary;
use tilewire::channel::{Channel, LocalChannel};
use tilewire::codec::{Frame, PacketId};
use tilewire::{Aabb, Body, Denied, Entity, Game, MoveOptions, PlayerContext, Shape, World};

/// Uses every part of an update: a player digs, and each hole throws a stone.
#[derive(Clone)]
pub struct Quarry;

impl Game for Quarry {
    const NAME: &str = "quarry";
    const VIEW_DISTANCE: [u16; 2] = [8, 8];

    type Tile = u8;
    type Input = bool;
    type Action = u8;
    type Event = String;
    type Entity = Vec<u8>;
    type View = Vec<u8>;
    type Owned = u32;
    type Global = Vec<u8>;
    type ServerOnly = ();

    fn shape(&self, tile: u8) -> Shape {
        Shape::solid_if(tile != 0)
    }

    fn keys(runs: &mut bool) -> impl IntoIterator<Item = &mut bool> {
        [runs]
    }

    fn new_player(&self, _: &mut World<Self>) -> (Body, Vec<u8>, u32) {
        (
            Body::new(Aabb::from_tiles(4.0, 4.0, 1.0, 1.0).unwrap()),
            Vec::new(),
            0,
        )
    }

    fn view(&self, entity: &Entity<Self>) -> Vec<u8> {
        entity.state.clone()
    }

    fn is_ballistic(&self, entity: &Entity<Self>) -> bool {
        entity.player().is_none()
    }

    fn step_player(&self, ctx: &mut PlayerContext<'_, Self>, runs: &bool) {
        ctx.body_mut().set_velocity_x(90.0 * f32::from(*runs));
        ctx.step_body(&MoveOptions::new()).ok();
    }

    fn act(&self, ctx: &mut PlayerContext<'_, Self>, &x: &u8) -> Result<(), Denied> {
        ctx.terrain_mut().set_tile([x.into(), 0], x)?;
        *ctx.owned_mut() ^= u32::from(x);
        let (stone, player) = (ctx.body().with_velocity([1.0, 2.0]), ctx.player());
        if let Some(world) = ctx.server() {
            world.entities.spawn(stone, vec![x; x.into()]).keep_trail();
            let seen = world.as_seen_by(player).count();
            world.global.push(seen as u8);
            world.events.to_all(x.to_string());
        }
        Ok(())
    }
}

/// What becomes of the packets that go one way in one frame.
#[derive(Arbitrary, Debug)]
pub enum Fate<'a> {
    Delivered,
    Lost,
    Repeated,
    Damaged { at: u8, bytes: &'a [u8] },
    Forged { id: u8, payload: &'a [u8] },
}

pub fn carry(from: &mut LocalChannel, to: &mut LocalChannel, fate: &Fate<'_>) {
    let mut send = |id, payload: &[u8]| drop(to.send(Frame::new(id, payload)));
    while let Ok(Some(message)) = from.receive() {
        let mut payload = message.payload.to_vec();
        match *fate {
            Fate::Lost => continue,
            Fate::Repeated => send(message.id, &payload),
            Fate::Damaged { at, bytes } => {
                let start = usize::from(at).min(payload.len());
                payload.splice(start..payload.len().min(start + 1), bytes.iter().copied());
            }
            Fate::Delivered | Fate::Forged { .. } => {}
        }
        send(message.id, &payload);
    }
    if let Fate::Forged { id, payload } = *fate {
        send(PacketId::new(id.into()), payload);
    }
    to.flush();
}
