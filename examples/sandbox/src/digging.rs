use tilewire::{Aabb, Decode, Encode, PlayerContext, Terrain};

use crate::miner::reaches;
use crate::{Block, Event, Sandbox, drops};

/// How many steps the cracks in a tile grow in.
pub const CRACK_STAGES: u8 = 6;

/// The work done on a tile. It is lost when the player stops, or turns to another.
#[derive(Clone, Copy, Debug, Encode, Decode)]
pub(crate) struct Dig {
    tile: [i32; 2],
    block: Block,
    /// From 0 to 1.
    progress: f32,
}

/// A tile that is being dug, as everyone sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
pub struct Crack {
    /// Where it is.
    pub tile: [i32; 2],
    /// Less than [`CRACK_STAGES`].
    pub stage: u8,
}

impl Dig {
    pub(crate) fn crack(self) -> Crack {
        Crack {
            tile: self.tile,
            stage: (self.progress * f32::from(CRACK_STAGES)) as u8,
        }
    }
}

/// Whether a player with this box can dig a tile.
pub fn can_dig(terrain: &Terrain<Sandbox>, miner: Aabb, tile: [i32; 2]) -> bool {
    reaches(miner, tile) && terrain.tile(tile).and_then(Block::item).is_some()
}

pub(crate) fn step(ctx: &mut PlayerContext<'_, Sandbox>, target: Option<[i32; 2]>) {
    let dig = target.and_then(|tile| dig_further(ctx, tile));
    ctx.owned_mut().dig = dig.filter(|dig| dig.progress < 1.0);
    if let Some(done) = dig.filter(|dig| dig.progress >= 1.0) {
        let [x, mut y] = done.tile;
        break_tile(ctx, [x, y]);
        while ctx.terrain().tile([x, y + 1]).is_some_and(Block::is_tree) {
            y += 1;
            break_tile(ctx, [x, y]);
        }
    }
}

fn dig_further(ctx: &PlayerContext<'_, Sandbox>, tile: [i32; 2]) -> Option<Dig> {
    let block = ctx.terrain().tile(tile)?;
    let seconds = block.seconds_to_dig_by_hand()? / f32::from(ctx.owned().power());
    let is_same = |dig: &Dig| (dig.tile, dig.block) == (tile, block);
    let so_far = ctx.owned().dig.filter(is_same);
    reaches(ctx.body().aabb(), tile).then(|| Dig {
        tile,
        block,
        progress: so_far.map_or(0.0, |dig| dig.progress) + ctx.clock().step_dt() / seconds,
    })
}

fn break_tile(ctx: &mut PlayerContext<'_, Sandbox>, tile: [i32; 2]) {
    let Ok(block) = ctx.terrain_mut().set_tile(tile, Block::Air) else {
        return;
    };
    ctx.emit(Event::Broke { tile, block });
    if let Some(item) = block.item() {
        ctx.on_success(move |world| drops::pop_out(world, tile, item));
    }
}
