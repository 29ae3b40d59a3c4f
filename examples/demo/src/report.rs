//! How a match went, as JSON or as a summary.

use crate::Result;
use crate::play::Match;

pub(crate) fn json(game: &Match) -> Result<String> {
    let world = &game.server.world;
    let object = serde_json::json!({
        "ticks": game.ticks,
        "physics_steps": world.steps,
        "updates": game.updates,
        // As text, because many readers of JSON round a number this large.
        "state_hash": format!("{:016x}", world.hash()?),
        "bodies_in_walls": world.bodies_in_walls,
        "distance_travelled": world.distance_travelled,
    });
    Ok(object.to_string())
}

pub(crate) fn summary(game: &Match) -> Result<String> {
    let (world, bots) = (&game.server.world, &game.bots);
    let pacing = game.pacer.as_ref().map(|pacer| pacer.stats().to_string());
    Ok(format!(
        "Level            {level} ({width} by {height} tiles)\n\
         Bots             {local} local, {tcp} over TCP\n\
         Rates            {rates} (tick/physics/update)\n\
         Server ran       {seconds:.2} s: {ticks} ticks, {steps} physics steps, {updates} updates\n\
         Each bot got     {received} updates, {edits} tile edits\n\
         Action           {distance:.1} tiles travelled, {shots} bullets fired\n\
         Pacing           {pacing}\n\
         Bodies in walls  {in_walls}\n\
         State hash       {hash:016x}",
        level = world.level.name(),
        width = world.level.width(),
        height = world.level.height(),
        local = bots.len().div_ceil(2),
        tcp = bots.len() / 2,
        rates = world.rates,
        seconds = world.seconds(),
        ticks = game.ticks,
        steps = world.steps,
        updates = game.updates,
        received = bots.iter().map(|bot| bot.updates).min().unwrap_or(0),
        edits = bots.iter().map(|bot| bot.tile_sets).min().unwrap_or(0),
        distance = world.distance_travelled,
        shots = world.shots,
        pacing = pacing.as_deref().unwrap_or("none"),
        in_walls = world.bodies_in_walls,
        hash = world.hash()?,
    ))
}
