//! What is drawn over the world, in pixels of the screen.

use macroquad::prelude::*;
use tilewire_kit::game::text::{self, LINE_HEIGHT};
use tilewire_sandbox::{
    FirstStep, Inventory, Item, MAX_HEALTH, Miner, RECIPES, Stack, can_dig, can_place,
};

use super::art::Sprite;
use super::controls::Controls;
use super::creatures::shirt_color;
use super::layout::{self, Button};
use super::quads::Quads;
use super::{DANGER, Scene, point, window_size};

const PANEL: Color = Color::new(0.06, 0.07, 0.13, 0.85);
const SLOT: Color = Color::new(0.16, 0.19, 0.3, 0.85);
const RIM: Color = Color::from_hex(0x566088);
const CHOSEN: Color = Color::from_hex(0xffd166);
const POSSIBLE: Color = Color::from_hex(0x7cd050);

struct Hud<'a> {
    quads: &'a mut Quads,
    /// Drawn after the quads, so that a layer takes two draw calls.
    labels: Vec<(String, Vec2, f32, Color)>,
    scene: &'a Scene<'a>,
    controls: &'a Controls,
}

pub(super) fn draw(quads: &mut Quads, scene: &Scene<'_>, controls: &Controls) {
    draw_names(scene);
    let mut hud = Hud {
        quads,
        labels: Vec::new(),
        scene,
        controls,
    };
    hud.label(scene.time_of_day, vec2(12.0, 38.0), 2.0, WHITE);
    if let Some(miner) = scene.client.owned() {
        hud.cursor(miner);
        hud.health(miner);
        hud.buttons(&miner.inventory);
        if !is_key_down(KeyCode::Tab) {
            hud.advice(miner);
        }
        hud.finish_layer();
        hud.pointer(&miner.inventory);
    }
    if is_key_down(KeyCode::Tab) {
        hud.players();
    }
    hud.finish_layer();
}

fn draw_names(scene: &Scene<'_>) {
    let client = scene.client;
    let others = (client.players().iter()).filter(|player| Some(player.id) != client.player());
    for (player, seen) in others.filter_map(|it| Some((it, client.entity(it.entity)?))) {
        let head = scene.to_screen(point(seen.center()) + vec2(0.0, 1.2));
        text::draw_centered(&player.name, head - vec2(0.0, LINE_HEIGHT), 1.0, WHITE);
    }
}

impl Hud<'_> {
    /// Frames the tile under the pointer, if the player can dig it or build on it.
    fn cursor(&mut self, miner: &Miner) -> Option<()> {
        let (input, client) = (self.controls.input.as_ref()?, self.scene.client);
        let (terrain, aabb) = (client.terrain(), client.body()?.aabb());
        let corner = (self.scene).to_screen(IVec2::from(input.aim).as_vec2() + Vec2::Y);
        let side = self.scene.viewport.pixels_per_tile;
        let area = Rect::new(corner.x, corner.y, side, side);
        match miner.inventory.get(input.slot).map(|stack| stack.item) {
            _ if self.controls.is_over_menu() => return None,
            Some(item @ Item::Block(block)) if can_place(terrain, aabb, block, input.aim) => {
                (self.quads).add(Sprite::item(item), area, WHITE.with_alpha(0.5));
            }
            _ if can_dig(terrain, aabb, input.aim) => {}
            _ => return None,
        }
        self.frame(area, WHITE.with_alpha(0.6));
        Some(())
    }

    fn health(&mut self, miner: &Miner) {
        for heart in 0..MAX_HEALTH / 2 {
            let area = Rect::new(12.0 + 26.0 * f32::from(heart), 10.0, 24.0, 24.0);
            let halves = miner.health.saturating_sub(2 * heart).min(2);
            let red = Color::from_hex(0xf04858).with_alpha(f32::from(halves) / 2.0);
            (self.quads).add(Sprite::HEART, area.offset(vec2(1.0, 2.0)), PANEL);
            self.quads.add(Sprite::HEART, area, red);
        }
        if !miner.is_alive() {
            let everything = Rect::new(0.0, 0.0, screen_width(), screen_height());
            self.quads.fill(everything, Color::new(0.3, 0.0, 0.0, 0.4));
            let words = "You were slain";
            let at = window_size() * vec2(0.5, 0.3) - vec2(text::width(words, 3.0) / 2.0, 0.0);
            self.label(words, at, 3.0, DANGER);
        }
    }

    /// Leads a newcomer to its first pickaxe.
    fn advice(&mut self, miner: &Miner) {
        let words = match miner.inventory.first_step() {
            _ if !miner.is_alive() || self.controls.input.is_none() => return,
            None => return,
            Some(FirstStep::FellTree) => "Fell a tree: hold the left button on its trunk",
            Some(FirstStep::CraftPickaxe) if self.controls.is_bag_open => {
                "Click the wooden pickaxe"
            }
            Some(FirstStep::CraftPickaxe) => "Press E, and craft a pickaxe from your wood",
        };
        let at = vec2(screen_width() / 2.0, 80.0);
        self.note(vec![(words.into(), CHOSEN)], at, vec2(0.5, 0.0));
    }

    fn buttons(&mut self, inventory: &Inventory) {
        let controls = self.controls;
        if controls.is_bag_open {
            self.quads.fill(layout::panel(), PANEL);
            let above = |button: Button| button.area().point() - vec2(0.0, 20.0);
            self.label("Craft", above(Button::Recipe(0)), 1.0, CHOSEN);
            self.label("Bag", above(Button::Slot(18)), 1.0, CHOSEN);
        }
        let in_hand = controls.input.as_ref().map(|input| input.slot);
        for button in Button::all(controls.is_bag_open) {
            let (stack, is_dim, rim) = match button {
                Button::Slot(slot) => {
                    let rim = if in_hand == Some(slot) { CHOSEN } else { RIM };
                    (inventory.get(slot), controls.lifted == Some(slot), rim)
                }
                Button::Recipe(recipe) => {
                    let recipe = &RECIPES[usize::from(recipe)];
                    let can = recipe.craft(inventory).is_ok();
                    (Some(recipe.makes), !can, if can { POSSIBLE } else { RIM })
                }
            };
            self.quads.fill(button.area(), SLOT);
            self.frame(button.area(), rim);
            if let Some(stack) = stack {
                let tint = WHITE.with_alpha(if is_dim { 0.4 } else { 1.0 });
                self.stack(stack, button.area().center(), tint);
            }
        }
    }

    /// Shows the stack that hangs on the pointer, or says what is under it.
    fn pointer(&mut self, inventory: &Inventory) -> Option<()> {
        if let Some(slot) = self.controls.lifted {
            self.stack(inventory.get(slot)?, mouse_position().into(), WHITE);
            return None;
        }
        let button = Button::under_mouse(self.controls.is_bag_open)?;
        let lines = match button {
            Button::Slot(slot) => vec![(inventory.get(slot)?.item.to_string(), WHITE)],
            Button::Recipe(recipe) => {
                let recipe = &RECIPES[usize::from(recipe)];
                let needs = recipe.needs.iter().map(|&Stack { item, count }| {
                    let have = inventory.count(item);
                    let color = if have < count { DANGER } else { POSSIBLE };
                    (format!("{count} {item} (you have {have})"), color)
                });
                let title = (recipe.makes.item.to_string(), WHITE);
                [title].into_iter().chain(needs).collect()
            }
        };
        self.note(lines, button.area().point() - vec2(0.0, 4.0), Vec2::Y);
        Some(())
    }

    fn players(&mut self) {
        let players = self.scene.client.players();
        let room = ((screen_height() - 160.0) / LINE_HEIGHT) as usize;
        let rows = players.iter().take(room).map(|player| {
            let ping = (player.ping).map_or("-".into(), |ping| format!("{} ms", ping.as_millis()));
            (
                format!("{:<32} {ping:>7}", player.name),
                shirt_color(player),
            )
        });
        let title = format!("{:<32} {:>7}", format!("{} playing", players.len()), "ping");
        let lines = [(title, CHOSEN)].into_iter().chain(rows).collect();
        self.note(lines, vec2(screen_width() / 2.0, 60.0), vec2(0.5, 0.0));
    }

    /// Lines on a panel. `anchor` is the part of it that lies at `at`, from (0, 0) to (1, 1).
    fn note(&mut self, lines: Vec<(String, Color)>, at: Vec2, anchor: Vec2) {
        let widths = lines.iter().map(|(line, _)| text::width(line, 1.0));
        let size = vec2(widths.fold(0.0, f32::max), lines.len() as f32 * LINE_HEIGHT) + 16.0;
        let corner = (at - size * anchor).floor();
        let area = Rect::new(corner.x, corner.y, size.x, size.y);
        self.quads.fill(area, PANEL.with_alpha(0.95));
        self.frame(area, RIM);
        for (row, (line, color)) in lines.into_iter().enumerate() {
            let at = corner + 8.0 + vec2(0.0, row as f32 * LINE_HEIGHT);
            self.label(line, at, 1.0, color);
        }
    }

    fn stack(&mut self, stack: Stack, centre: Vec2, tint: Color) {
        let area = Rect::new(centre.x - 12.0, centre.y - 12.0, 24.0, 24.0);
        self.quads.add(Sprite::item(stack.item), area, tint);
        if stack.count > 1 {
            let count = stack.count.to_string();
            let at = centre + vec2(17.0 - text::width(&count, 1.0), 3.0);
            self.label(count, at, 1.0, tint);
        }
    }

    fn frame(&mut self, Rect { x, y, w, h }: Rect, color: Color) {
        for (across, down) in [(0.0, 0.0), (w - 2.0, h - 2.0)] {
            self.quads.fill(Rect::new(x, y + down, w, 2.0), color);
            (self.quads).fill(Rect::new(x + across, y + 2.0, 2.0, h - 4.0), color);
        }
    }

    fn label(&mut self, words: impl ToString, at: Vec2, scale: f32, color: Color) {
        self.labels.push((words.to_string(), at, scale, color));
    }

    fn finish_layer(&mut self) {
        self.quads.flush();
        for (words, at, scale, color) in self.labels.drain(..) {
            text::draw(&words, at, scale, color);
        }
    }
}
