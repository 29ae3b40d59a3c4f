//! Lights the screen's tiles, and multiplies that light into all that is drawn in the world.

use macroquad::miniquad::{BlendFactor, BlendState, BlendValue, Equation};
use macroquad::prelude::*;
use tilewire::TileMap;
use tilewire::light::{Light, LightMap, Rgb, Settings, Tile, daylight};
use tilewire_sandbox::{Block, Item, View, WALL_LAYER};

use super::chunks::{chunks_in, hash_at};
use super::{Scene, point, window_size};

const MOON: Rgb = [64, 74, 112];
const TORCH: Rgb = [255, 222, 176];
const LAMP: Rgb = [255, 255, 255];
const CRYSTAL: Rgb = [150, 90, 190];
const HELMET: Rgb = [130, 122, 104];

const VERTEX: &str = "#version 100
attribute vec3 position;
attribute vec2 texcoord;
attribute vec4 color0;
uniform vec2 centre, zoom, light_origin;
varying vec2 uv, p;
varying lowp vec4 tint;
void main() {
    gl_Position = vec4((position.xy - centre) * zoom, 0.0, 1.0);
    uv = texcoord;
    p = position.xy - light_origin;
    tint = color0 / 255.0;
}";

const FRAGMENT: &str = "#version 100
precision highp float;
uniform sampler2D Texture, light_map;
uniform vec2 light_size;
varying vec2 uv, p;
varying lowp vec4 tint;
void main() {
    vec3 light = texture2D(light_map, (2.0 * floor(p) + 0.5 + fract(p)) / light_size).rgb;
    gl_FragColor = texture2D(Texture, uv) * tint * vec4(mix(vec3(0.11, 0.11, 0.15), vec3(1.0), light), 1.0);
}";

pub(super) struct Lighting {
    material: Material,
    map: LightMap,
    texture: Texture2D,
    /// Of the chunks that were lit.
    hashes: Vec<Option<u64>>,
}

impl Lighting {
    pub(super) fn new() -> Self {
        let (map, texture) = light_map(UVec2::ONE);
        Self {
            material: material(),
            map,
            texture,
            hashes: Vec::new(),
        }
    }

    /// Runs `draw` with coordinates in tiles, and with light.
    pub(super) fn draw_lit(&mut self, scene: &Scene<'_>, draw: impl FnOnce()) {
        let [origin, _] = scene.tiles(0);
        self.relight(scene, origin);
        let material = &self.material;
        material.set_texture("light_map", self.texture.clone());
        material.set_uniform("light_size", self.texture.size());
        material.set_uniform("light_origin", origin.as_vec2());
        material.set_uniform("centre", point(scene.viewport.center));
        material.set_uniform("zoom", 2.0 * scene.viewport.pixels_per_tile / window_size());
        gl_use_material(material);
        draw();
        gl_use_default_material();
    }

    fn relight(&mut self, scene: &Scene<'_>, origin: IVec2) {
        let size = (window_size() / scene.viewport.pixels_per_tile).as_uvec2() + 2;
        if self.map.size() != size.to_array() {
            (self.map, self.texture) = light_map(size);
        }
        let tiles = scene.client.tiles();
        let lit = scene.tiles(self.map.margin() as i32);
        let hashes = || chunks_in(lit).map(|first| hash_at(tiles, first));
        if !hashes().eq(self.hashes.iter().copied()) {
            self.hashes = hashes().collect();
            self.map.mark_all_edited();
        }
        let sun = daylight(scene.time_of_day.hour());
        self.map.set_sky([0, 1, 2].map(|c| sun[c].max(MOON[c])));
        self.map.set_lights(carried_lights(scene));

        let tile_at = |x, y| light_tile(tiles, [x, y]);
        let sees_sky = |x, y| tiles.get_on(WALL_LAYER, [x, y]) == Some(Block::Air);
        if self.map.update(origin.into(), tile_at, sees_sky) > 0 {
            let smooth = self.map.smooth();
            let [width, height] = smooth.size();
            self.texture.update_from_bytes(width, height, smooth.rgba());
        }
    }
}

fn light_map(size: UVec2) -> (LightMap, Texture2D) {
    let map = LightMap::new(size.into(), Settings::default().reach(16).wall_depth(7));
    let texels = size.as_u16vec2() * 2;
    let texture = Texture2D::from_image(&Image::gen_image_color(texels.x, texels.y, BLACK));
    texture.set_filter(FilterMode::Linear);
    (map.expect("the camera shows few enough tiles"), texture)
}

fn light_tile(tiles: &TileMap<Block>, tile: [i32; 2]) -> Tile {
    match tiles.get(tile) {
        Some(Block::Torch) => Tile::AIR.glowing(TORCH),
        Some(Block::Lamp) => Tile::WALL.glowing(LAMP),
        Some(Block::CrystalOre) => Tile::WALL.glowing(CRYSTAL),
        Some(block) if !block.is_solid() => Tile::AIR,
        _ => Tile::WALL,
    }
}

fn carried_lights(scene: &Scene<'_>) -> impl Iterator<Item = Light> {
    scene.entities().filter_map(|(seen, view)| {
        let torch = Item::Block(Block::Torch);
        let color = match view {
            View::Miner(miner) if miner.held == Some(torch) => TORCH,
            View::Drop(item) if item == torch => TORCH,
            View::Miner(_) => HELMET,
            _ => return None,
        };
        Light::new(seen.center(), color).ok()
    })
}

fn material() -> Material {
    let vectors = ["centre", "zoom", "light_origin", "light_size"];
    let alpha = BlendState::new(
        Equation::Add,
        BlendFactor::Value(BlendValue::SourceAlpha),
        BlendFactor::OneMinusValue(BlendValue::SourceAlpha),
    );
    let params = MaterialParams {
        pipeline_params: PipelineParams {
            color_blend: Some(alpha),
            ..Default::default()
        },
        uniforms: Vec::from(vectors.map(|name| UniformDesc::new(name, UniformType::Float2))),
        textures: vec!["light_map".into()],
    };
    let source = ShaderSource::Glsl {
        vertex: VERTEX,
        fragment: FRAGMENT,
    };
    load_material(source, params).expect("the shader is plain GLSL 100")
}
