//! A whole networked game. A and D run, Space jumps, and a click digs.
//!
//! Host: `cargo run -p tilewire-basics --example first_game`
//! Join: `cargo run -p tilewire-basics --example first_game -- HOST:7777 NAME`

use std::error::Error;
use std::time::Duration;

use macroquad::prelude::*;
use tilewire::{Aabb, Body, Client, Decode, Denied, Encode, Entity, Game, MoveOptions};
use tilewire::{PlayerContext, Rates, Server, Shape, TileMap, World};
use tilewire_keys::is_key_down; // By position, so that A and D work on every layout.

const AIR: u8 = 0;
const DIRT: u8 = 1;

#[derive(Clone)]
struct Diggers;

#[derive(Clone, Default, Encode, Decode)]
struct Input {
    left: bool,
    right: bool,
    jump: bool,
}

impl Game for Diggers {
    const NAME: &str = "diggers";

    type Tile = u8;
    type Input = Input;
    type Action = [i32; 2]; // The tile to dig.
    type Owned = u32; // How many tiles the player has dug.
    type Event = ();
    type Entity = ();
    type View = ();
    type Global = ();
    type ServerOnly = ();

    fn shape(&self, tile: u8) -> Shape {
        Shape::solid_if(tile != AIR)
    }

    fn keys(input: &mut Input) -> impl IntoIterator<Item = &mut bool> {
        [&mut input.left, &mut input.right, &mut input.jump]
    }

    fn new_player(&self, _: &mut World<Self>) -> (Body, (), u32) {
        let aabb = Aabb::from_tiles(100.0, 42.0, 0.75, 1.75).expect("a valid box");
        (Body::new(aabb).with_acceleration([0.0, -90.0]), (), 0)
    }

    fn view(&self, _: &Entity<Self>) {}

    fn step_player(&self, ctx: &mut PlayerContext<Self>, input: &Input) {
        let body = ctx.body_mut();
        body.set_velocity_x(8.0 * (f32::from(input.right) - f32::from(input.left)));
        if input.jump && body.on_floor() {
            body.set_velocity_y(22.0);
        }
        ctx.step_body(&MoveOptions::new()).ok();
    }

    fn act(&self, ctx: &mut PlayerContext<Self>, &[x, y]: &[i32; 2]) -> Result<(), Denied> {
        let own = ctx.body().aabb().center().tile();
        let in_reach = own.x.abs_diff(x) <= 4 && own.y.abs_diff(y) <= 4;
        if !in_reach || ctx.terrain_mut().set_tile([x, y], AIR)? == AIR {
            return Err(Denied);
        }
        *ctx.owned_mut() += 1;
        Ok(())
    }
}

/// Plays until the window closes, or the link ends.
async fn play(mut client: Client<Diggers>) -> Result<(), Box<dyn Error>> {
    loop {
        let [left, right, jump] = [KeyCode::A, KeyCode::D, KeyCode::Space].map(is_key_down);
        let elapsed = Duration::from_secs_f32(get_frame_time());
        client.update(elapsed, Input { left, right, jump });
        if let Some(reason) = client.disconnect_reason() {
            return Err(reason.ending().to_string().into());
        }
        if let Some(me) = client.me() {
            let camera = Camera2D {
                target: DVec2::from(me.center()).as_vec2(),
                zoom: vec2(screen_height() / screen_width(), -1.0) / 12.0,
                ..Default::default()
            };
            if is_mouse_button_pressed(MouseButton::Left) {
                let tile = camera.screen_to_world(mouse_position().into()).floor();
                client.act(tile.as_ivec2().into())?;
            }
            draw(&client, &camera);
        }
        next_frame().await;
    }
}

fn draw(client: &Client<Diggers>, camera: &Camera2D) {
    clear_background(SKYBLUE);
    set_camera(camera);
    let middle = camera.target.as_ivec2();
    for tile in (-32..=32).flat_map(|x| (-13..=13).map(move |y| middle + ivec2(x, y))) {
        if client.tiles().get(tile) != Some(AIR) {
            draw_rectangle(tile.x as f32, tile.y as f32, 1.0, 1.0, BROWN);
        }
    }
    for entity in client.entities() {
        let [[x, y], [w, h]] = [entity.position, entity.size].map(|pair| pair.map(|n| n as f32));
        let is_mine = entity.player == client.player();
        draw_rectangle(x, y, w, h, if is_mine { DARKBLUE } else { RED });
    }
    set_default_camera();
    let dug = client.owned().unwrap_or(&0);
    draw_text(format!("dug: {dug}"), 10.0, 30.0, 30.0, BLACK);
}

#[macroquad::main("Diggers")]
async fn main() -> Result<(), Box<dyn Error>> {
    if let [_, address, name] = &std::env::args().collect::<Vec<_>>()[..] {
        return play(Client::connect(Diggers, address, name)).await;
    }
    let mut tiles = TileMap::new([200, 80], 1)?;
    tiles.fill(0..200, 0..40, DIRT);
    let host = Server::new(World::new(Diggers, tiles), Rates::new(20, 60, 20)?).spawn();
    println!("listening on {}", host.bind("0.0.0.0:7777")?);
    play(host.connect_local("host")?).await
}
