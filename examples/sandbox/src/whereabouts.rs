use tilewire::{Text, World};

use crate::Sandbox;

/// The command `where`.
pub(crate) fn describe(world: &mut World<Sandbox>, Text(name): Text) -> Result<String, String> {
    let wanted = name.to_lowercase();
    let mut players = (world.entities.players()).filter_map(|it| Some((it, it.player()?)));
    let (entity, player) = players
        .find(|(_, player)| player.name().to_lowercase() == wanted)
        .ok_or_else(|| format!("no player is named {name:?}"))?;
    let [x, y] = entity.body.aabb().center().to_tiles();
    let stacks = player.owned.inventory.stacks();
    let stacks = Vec::from_iter(stacks.map(|stack| format!("{} {}", stack.count, stack.item)));
    let items = match stacks.is_empty() {
        true => "nothing".into(),
        false => stacks.join(", "),
    };
    let name = player.name();
    Ok(format!("{name} is at {x:.2}, {y:.2} and carries {items}"))
}
