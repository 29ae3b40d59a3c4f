//! Draws one scene four ways: flat tiles, triangles, the plain bilinear average, and Tilewire's.
//!
//! `cargo run --release -p tilewire-basics --example lighting -- lighting.png`

use std::array;
use std::error::Error;
use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use tilewire_light::{Light, LightMap, Rgb, Settings, Tile, daylight};

/// Space is sky, `.` cave, `#` rock, `=` brick, `~` water, `^` lava, `*` crystal, `|` glass.
const SCENE: [&str; 20] = [
    "                                ",
    "                     =======    ",
    "                     =.....=    ",
    "####                 =.....=    ",
    "######    ##         =.....=  ##",
    "#######   ###~~~~~~#############",
    "######.   ####~~~~##############",
    "####...   .####~~###########*###",
    "###....   ....#~~#####.......###",
    "##.....   .....##......=......##",
    "#......   ............=.=......#",
    "#......###...........=...=.....#",
    "#=====####..........=.....=....#",
    "#....=#.|............=...=.....#",
    "#....=..|....=====....=.=......#",
    "#....=..|....=...=.....=......##",
    "#....=..|....=...=...........###",
    "##...=..|....=...=..##^^^^^#####",
    "######################^^^^######",
    "################################",
];
const TORCHES: [([f64; 2], Rgb); 2] = [
    ([11.6, 14.7], [255, 226, 170]),
    ([19.2, 13.4], [255, 214, 150]),
];
const TORCH_RADIUS: f64 = 0.2;
const SIZE: [u32; 2] = [SCENE[0].len() as u32, SCENE.len() as u32];
/// Unlit tiles are drawn this bright, so that the shape of a dark room shows.
const AMBIENT: f64 = 0.07;

const TILE_PIXELS: u32 = 16;
const TITLE_PIXELS: u32 = 26;
const GAP_PIXELS: u32 = 8;
const PANEL: [u32; 2] = [
    SIZE[0] * TILE_PIXELS + GAP_PIXELS,
    SIZE[1] * TILE_PIXELS + TITLE_PIXELS,
];
const IMAGE: [u32; 2] = [2 * PANEL[0] + GAP_PIXELS, 2 * PANEL[1] + GAP_PIXELS];
const PAPER: Rgb = [38, 40, 48];
const INK: Rgb = [235, 235, 240];

/// Draws one lit scene with four kinds of smoothing.
#[derive(Parser)]
struct Options {
    /// The PNG file to write
    #[arg(default_value = "lighting.png")]
    output: PathBuf,
    /// The hour of the day, which colours the sky
    #[arg(long, default_value_t = 15.5)]
    hour: f32,
}

fn main() -> ExitCode {
    let Err(error) = run(&Options::parse()) else {
        return ExitCode::SUCCESS;
    };
    eprintln!("error: {error}");
    ExitCode::FAILURE
}

fn run(options: &Options) -> Result<(), Box<dyn Error>> {
    // One more tile on each side gives the plain average its outermost corners.
    let mut map = LightMap::new(SIZE.map(|side| side + 2), Settings::default().reach(12))?;
    let [first, second] = TORCHES.map(|(position, color)| Light::new(position, color));
    map.set_lights([first?, second?]);
    map.set_sky(daylight(options.hour));
    map.update(
        [-1, -1],
        |x, y| material(x, y).0,
        |x, y| symbol(x, y) == b' ',
    );

    let tiles = map.clone();
    let texture = map.smooth();
    let pixels = draw([
        ("FLAT TILES", &|at| tile_light(&tiles, at)),
        ("TRIANGLES", &|at| triangles(&tiles, at)),
        ("PLAIN AVERAGE", &|at| plain_average(&tiles, at)),
        ("TILEWIRE", &|at| {
            texture.sample(at).expect("in the window").map(f64::from)
        }),
    ]);

    let path = options.output.display();
    fs::write(&options.output, encode(&pixels)?).map_err(|error| format!("{path}: {error}"))?;
    println!("wrote {path}");
    Ok(())
}

/// The scene's edge tiles go on for ever. Here y points down.
fn symbol(x: i32, y: i32) -> u8 {
    let row = SCENE[y.clamp(0, SIZE[1] as i32 - 1) as usize];
    row.as_bytes()[x.clamp(0, SIZE[0] as i32 - 1) as usize]
}

/// What a tile does to light, and its own colour.
fn material(x: i32, y: i32) -> (Tile, Rgb) {
    match symbol(x, y) {
        b'#' => (Tile::WALL, [150, 122, 98]),
        b'=' => (Tile::WALL, [190, 104, 84]),
        b'*' => (Tile::WALL.glowing([150, 170, 255]), [190, 220, 255]),
        b'~' => (Tile::absorbing([50, 20, 0]), [110, 180, 240]),
        b'|' => (Tile::absorbing([140, 0, 60]), [170, 255, 220]),
        b'^' => (Tile::AIR.glowing([255, 150, 80]), [255, 190, 70]),
        b' ' if y < 5 => (Tile::AIR, [170, 210, 255]),
        _ => (Tile::AIR, [232, 228, 222]),
    }
}

fn tile_light(map: &LightMap, at: [f64; 2]) -> [f64; 3] {
    let light = map.light_at(at.map(|at| at.floor() as i32));
    light.expect("in the window").map(f64::from)
}

/// The usual smoothing: each corner of the tile is the mean of four tiles, walls or not.
fn blend_corners(map: &LightMap, [x, y]: [f64; 2], weights: [f64; 4]) -> [f64; 3] {
    const SQUARE: [[f64; 2]; 4] = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]];
    let mut sum = [0.0; 3];
    for ([right, down], weight) in SQUARE.into_iter().zip(weights) {
        for [left, up] in SQUARE {
            let light = tile_light(map, [x + right - left, y + down - up]);
            sum = array::from_fn(|c| sum[c] + light[c] * weight / 4.0);
        }
    }
    sum
}

/// What a GPU makes of vertex colours on a quad of two triangles.
fn triangles(map: &LightMap, at: [f64; 2]) -> [f64; 3] {
    let [u, v] = at.map(f64::fract);
    let weights = if u > v {
        [1.0 - u, u - v, 0.0, v]
    } else {
        [1.0 - v, 0.0, v - u, u]
    };
    blend_corners(map, at, weights)
}

fn plain_average(map: &LightMap, at: [f64; 2]) -> [f64; 3] {
    let [u, v] = at.map(f64::fract);
    blend_corners(
        map,
        at,
        [(1.0 - u) * (1.0 - v), u * (1.0 - v), (1.0 - u) * v, u * v],
    )
}

/// A title, and the light at each position of the scene.
type Panel<'a> = (&'a str, &'a dyn Fn([f64; 2]) -> [f64; 3]);

fn draw(panels: [Panel; 4]) -> Vec<Rgb> {
    let pixel = |x: u32, y: u32| {
        let [column, row] = [x / PANEL[0], y / PANEL[1]];
        match (x % PANEL[0]).checked_sub(GAP_PIXELS) {
            Some(x) if row < 2 => panel_pixel(panels[(2 * row + column) as usize], x, y % PANEL[1]),
            _ => PAPER,
        }
    };
    (0..IMAGE[1])
        .flat_map(|y| (0..IMAGE[0]).map(move |x| pixel(x, y)))
        .collect()
}

fn panel_pixel((title, light_at): Panel, x: u32, y: u32) -> Rgb {
    let Some(y) = y.checked_sub(TITLE_PIXELS) else {
        return if is_ink(title, x / 2, y / 2) {
            INK
        } else {
            PAPER
        };
    };
    let at = [x, y].map(|pixel| (f64::from(pixel) + 0.5) / f64::from(TILE_PIXELS));
    let is_near = |[x, y]: [f64; 2]| (x - at[0]).abs() + (y - at[1]).abs() / 1.5 < TORCH_RADIUS;
    if TORCHES.iter().any(|&(torch, _)| is_near(torch)) {
        return [255, 130, 20];
    }
    let ((_, color), light) = (material(at[0] as i32, at[1] as i32), light_at(at));
    let brightness = light.map(|light| AMBIENT + (1.0 - AMBIENT) * light / 255.0);
    array::from_fn(|c| (f64::from(color[c]) * brightness[c]).round() as u8)
}

/// Letters of 5x5 dots, one bit a dot.
fn is_ink(title: &str, x: u32, y: u32) -> bool {
    let rows: [u8; 5] = match title.as_bytes().get(x as usize / 6) {
        Some(b'A') => [14, 17, 31, 17, 17],
        Some(b'E') => [31, 16, 30, 16, 31],
        Some(b'F') => [31, 16, 30, 16, 16],
        Some(b'G') => [15, 16, 19, 17, 15],
        Some(b'I') => [14, 4, 4, 4, 14],
        Some(b'L') => [16, 16, 16, 16, 31],
        Some(b'N') => [17, 25, 21, 19, 17],
        Some(b'P') => [30, 17, 30, 16, 16],
        Some(b'R') => [30, 17, 30, 18, 17],
        Some(b'S') => [15, 16, 14, 1, 30],
        Some(b'T') => [31, 4, 4, 4, 4],
        Some(b'V') => [17, 17, 17, 10, 4],
        Some(b'W') => [17, 17, 21, 21, 10],
        _ => return false,
    };
    (5..10).contains(&y) && rows[y as usize - 5] & (16 >> (x % 6)) != 0
}

fn encode(pixels: &[Rgb]) -> Result<Vec<u8>, png::EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, IMAGE[0], IMAGE[1]);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels.as_flattened())?;
    writer.finish()?;
    Ok(bytes)
}
