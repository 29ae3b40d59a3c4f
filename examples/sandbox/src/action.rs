use tilewire::collide::TilePos;
use tilewire::{Aabb, Decode, Denied, Encode, Entity, Found, PlayerContext, Terrain, printable};

use crate::miner::reaches;
use crate::{Block, Event, Item, RECIPES, Sandbox, Thing, WALL_LAYER, drops};

/// The longest line of chat.
pub const MAX_CHAT_CHARS: usize = 200;

/// What a player does once.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub enum Action {
    /// Builds with a block from the inventory.
    Place {
        /// Where the block is.
        slot: u8,
        /// Where it goes.
        tile: [i32; 2],
    },
    /// Throws items on the ground.
    Drop {
        /// Where they are.
        slot: u8,
        /// How many.
        count: u16,
    },
    /// Moves a stack within the inventory.
    Rearrange {
        /// Its slot.
        from: u8,
        /// The slot that it joins, or changes places with.
        to: u8,
    },
    /// Follows one of the [`RECIPES`].
    Craft(u8),
    /// Says something to everyone.
    Chat(String),
}

type Context<'a> = PlayerContext<'a, Sandbox>;

/// Whether a player with this box can put a block on a tile, as far as its client can tell. The
/// server also refuses a solid block where another player or an enemy is.
pub fn can_place(terrain: &Terrain<Sandbox>, miner: Aabb, block: Block, tile: [i32; 2]) -> bool {
    reaches(miner, tile)
        && terrain.tile(tile) == Some(Block::Air)
        && has_support(terrain, tile)
        && !(block.is_solid() && covers(miner, tile))
}

pub(crate) fn act(ctx: &mut Context<'_>, action: &Action) -> Result<(), Denied> {
    match *action {
        Action::Chat(ref text) => chat(ctx, text.trim()),
        _ if !ctx.owned().is_alive() => Err(Denied),
        Action::Place { slot, tile } => place(ctx, slot, tile),
        Action::Drop { slot, count } => throw(ctx, slot, count),
        Action::Rearrange { from, to } => ctx.owned_mut().inventory.rearrange(from, to),
        Action::Craft(recipe) => {
            let recipe = RECIPES.get(usize::from(recipe)).ok_or(Denied)?;
            ctx.owned_mut().inventory = recipe.craft(&ctx.owned().inventory)?;
            Ok(())
        }
    }
}

fn place(ctx: &mut Context<'_>, slot: u8, tile: [i32; 2]) -> Result<(), Denied> {
    let Item::Block(block) = ctx.owned_mut().inventory.take(slot, 1)?.item else {
        return Err(Denied);
    };
    if !can_place(ctx.terrain(), ctx.body().aabb(), block, tile) {
        return Err(Denied);
    }
    let square = TilePos::from(tile).aabb().map_err(|_| Denied)?;
    let is_in_the_way = |found: &Found| {
        let entity = ctx.world().and_then(|world| world.entities.get(found.id));
        entity.is_some_and(|entity| !matches!(entity.state, Thing::Drop(_)))
    };
    if block.is_solid() && ctx.near(square).iter().any(is_in_the_way) {
        return Err(Denied);
    }
    ctx.terrain_mut().set_tile(tile, block)?;
    Ok(())
}

fn covers(aabb: Aabb, tile: [i32; 2]) -> bool {
    let square = TilePos::from(tile).aabb();
    square.is_ok_and(|square| square.overlaps(aabb))
}

fn has_support(terrain: &Terrain<Sandbox>, [x, y]: [i32; 2]) -> bool {
    let sides = [[x - 1, y], [x + 1, y], [x, y - 1], [x, y + 1]].map(|side| terrain.tile(side));
    let behind = terrain.tiles().get_on(WALL_LAYER, [x, y]);
    let mut around = sides.into_iter().chain([behind]).flatten();
    around.any(|block| !matches!(block, Block::Air | Block::Torch))
}

fn throw(ctx: &mut Context<'_>, slot: u8, count: u16) -> Result<(), Denied> {
    let stack = ctx.owned_mut().inventory.take(slot, count)?;
    let (from, facing) = (ctx.body().aabb().center(), ctx.owned().facing());
    ctx.on_success(move |world| drops::throw(world, from.to_tiles(), facing, stack));
    Ok(())
}

fn chat(ctx: &mut Context<'_>, text: &str) -> Result<(), Denied> {
    if !(1..=MAX_CHAT_CHARS).contains(&text.chars().count()) {
        return Err(Denied);
    }
    let (player, text) = (ctx.player(), printable(text));
    ctx.on_success(move |world| {
        if let Some(speaker) = world.entities.player(player).and_then(Entity::player) {
            let name = speaker.name().to_owned();
            world.events.to_all(Event::Chat { name, text });
        }
    });
    Ok(())
}
