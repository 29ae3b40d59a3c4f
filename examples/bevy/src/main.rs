//! A headless Bevy app. A player runs to a wall, confetti falls there, and the app checks where
//! both came to rest.

mod rules;

use std::collections::BTreeMap;
use std::time::Duration;

use bevy::app::ScheduleRunnerPlugin;
use bevy::math::DVec2;
use bevy::prelude::*;
use tilewire::{Aabb, Body, Client, ClientEvent, EntityId, MoveOptions, Rates, Server};

use rules::{Finished, Keys, Race};

#[derive(Resource, Deref, DerefMut)]
struct Link(Client<Race>);

/// Stands for one of the server's entities.
#[derive(Component)]
struct Replica;

/// A body that only this app has.
#[derive(Component, Deref, DerefMut)]
struct Confetti(Body);

fn main() -> Result<AppExit> {
    let host = Server::new(rules::world(), Rates::new(20, 60, 20)?).spawn();
    let client = host.connect_local("me")?; // Or `Client::connect(Race, "host:7777", "me")`.
    let frames = ScheduleRunnerPlugin::run_loop(Duration::from_millis(7));
    let exit = App::new()
        .add_plugins(MinimalPlugins.set(frames))
        .insert_resource(Link(client))
        .add_systems(FixedUpdate, (play, replicate, move_confetti).chain())
        .add_systems(Update, check_outcome)
        .run();
    host.stop()?;
    Ok(exit)
}

/// Gives the client the time and the input, and acts on its events.
fn play(mut client: ResMut<Link>, time: Res<Time>, mut commands: Commands) -> Result {
    let keys = Keys { run: true }; // With a window, from `ButtonInput<KeyCode>`.
    for event in client.update(time.delta(), keys) {
        match event {
            ClientEvent::Game(Finished) => {
                for speed in [-3.0, 0.0, 30.0] {
                    let body = Body::new(Aabb::from_tiles(10.0, 4.0, 0.25, 0.25)?)
                        .with_velocity(Vec2::new(speed, 6.0))
                        .with_acceleration(Vec2::NEG_Y * 30.0);
                    commands.spawn((Confetti(body), transform_at(body.position().to_tiles())));
                }
            }
            ClientEvent::Disconnected(reason) => return Err(reason.into()),
            _ => {}
        }
    }
    Ok(())
}

/// Keeps a Bevy entity for each one in view.
fn replicate(
    client: Res<Link>,
    mut replicas: Local<BTreeMap<EntityId, Entity>>,
    mut commands: Commands,
) {
    replicas.retain(|&id, replica| {
        let is_in_view = client.entity(id).is_some();
        if !is_in_view {
            commands.entity(*replica).despawn();
        }
        is_in_view
    });
    for seen in client.entities() {
        let spawn = || commands.spawn(Replica).id();
        let replica = *replicas.entry(seen.id).or_insert_with(spawn);
        commands.entity(replica).insert(transform_at(seen.position));
    }
}

/// Collision alone. Any closure from a `TilePos` to a `Shape` can take the terrain's place.
fn move_confetti(
    client: Res<Link>,
    time: Res<Time>,
    mut confetti: Query<(&mut Confetti, &mut Transform)>,
) -> Result {
    for (mut body, mut transform) in &mut confetti {
        body.step(client.terrain(), time.delta_secs(), &MoveOptions::new())?;
        if body.on_floor() {
            body.set_velocity(Vec2::ZERO);
        }
        *transform = transform_at(body.position().to_tiles());
    }
    Ok(())
}

fn transform_at(tiles: [f64; 2]) -> Transform {
    Transform::from_translation(DVec2::from(tiles).as_vec2().extend(0.0))
}

/// Exits once the player stands against the wall and the confetti lies on the floor.
fn check_outcome(
    time: Res<Time>,
    replicas: Query<&Transform, With<Replica>>,
    confetti: Query<&Transform, With<Confetti>>,
    mut exit: MessageWriter<AppExit>,
) {
    let players: Vec<_> = replicas.iter().map(|at| at.translation.xy()).collect();
    let heights: Vec<_> = confetti.iter().map(|at| at.translation.y).collect();
    if players == [Vec2::new(11.0, 2.0)] && heights == [2.0; 3] {
        println!(
            "the player is at {}, and the confetti has landed",
            players[0]
        );
        exit.write(AppExit::Success);
    } else if time.elapsed() > Duration::from_secs(20) {
        eprintln!("stuck with players at {players:?} and confetti at heights {heights:?}");
        exit.write(AppExit::error());
    }
}
