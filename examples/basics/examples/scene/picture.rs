//! A scene as an SVG picture.

use tilewire_collide::{Aabb, Moved, Position, Side};

use crate::scene::{Block, Scene};

const PIXELS_PER_TILE: f64 = 48.0;
const MAX_PIXELS: f64 = 1200.0;
/// Viewers drop a pattern that is much finer than this, so smaller tiles get plain colours.
const MIN_PATTERN_PIXELS: f64 = 3.0;
const MARGIN_TILES: i64 = 1;

/// The tiles that the picture shows. Its coordinates count from `min`, so far scenes stay sharp.
struct View {
    min: [i64; 2],
    max: [i64; 2],
}

/// The tiles near the path, the box dashed at the start and filled at the end, the path of its
/// lower left corner, and the last contacts with their normals.
pub(crate) fn draw(scene: &Scene, path: &[Position], moved: &Moved) -> String {
    let mut path: Vec<_> = [scene.start.position()]
        .iter()
        .chain(path)
        .map(|position| position.to_tiles())
        .collect();
    let view = View::around(&path, scene.start.size().to_tiles());
    let [width, height] = [0, 1].map(|axis| view.max[axis] - view.min[axis]);
    let longest = width.max(height) as f64;
    let scale = if longest * PIXELS_PER_TILE > MAX_PIXELS {
        MAX_PIXELS / longest
    } else {
        PIXELS_PER_TILE
    };
    let [pixels_wide, pixels_high] = [width, height].map(|tiles| (tiles as f64 * scale).ceil());
    let pen = 2.0 / scale;
    let patterned = scale >= MIN_PATTERN_PIXELS;
    let paper = if patterned { "url(#grid)" } else { "#fbfaf7" };
    // Four points to a pixel are plenty, and a long move has millions.
    path.dedup_by_key(|point| point.map(|tiles| (4.0 * tiles * scale).round()));

    let blocks: String = scene
        .blocks
        .iter()
        .enumerate()
        .rev()
        .map(|(index, block)| view.block(index, block, patterned))
        .collect();
    let (start, end) = (view.rectangle(scene.start), view.rectangle(moved.aabb()));
    let (path, contacts) = (view.points(&path), view.contacts(moved));
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{pixels_wide}" height="{pixels_high}" viewBox="0 -{height} {width} {height}">
<g transform="scale(1 -1)" fill="none" stroke-width="{pen}" stroke-linecap="round" stroke-linejoin="round">
<pattern id="grid" width="1" height="1" patternUnits="userSpaceOnUse"><rect width="1" height="1" fill="#fbfaf7" stroke="#dcdad3" stroke-width=".03"/></pattern>
<rect width="{width}" height="{height}" fill="{paper}"/>
{blocks}<rect {start} stroke="#2f6fd0" stroke-dasharray="{dash}"/>
<rect {end} stroke="#2f6fd0" fill="#2f6fd0" fill-opacity=".25"/>
<polyline points="{path}" stroke="#e08a00" stroke-width="{bold}"/>
<g stroke="#d02f44" stroke-width="{bold}">{contacts}</g>
</g>
</svg>
"##,
        dash = 2.5 * pen,
        bold = 1.5 * pen,
    )
}

impl View {
    fn around(path: &[[f64; 2]], size: [f64; 2]) -> Self {
        let (mut min, mut max) = ([i64::MAX; 2], [i64::MIN; 2]);
        for point in path {
            for axis in 0..2 {
                min[axis] = min[axis].min(point[axis].floor() as i64 - MARGIN_TILES);
                max[axis] = max[axis].max((point[axis] + size[axis]).ceil() as i64 + MARGIN_TILES);
            }
        }
        Self { min, max }
    }

    fn local(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        [x - self.min[0] as f64, y - self.min[1] as f64]
    }

    fn points(&self, points: &[[f64; 2]]) -> String {
        let local = points.iter().map(|&point| self.local(point));
        local
            .map(|[x, y]| format!("{x:.3},{y:.3}"))
            .collect::<Vec<_>>()
            .join(" ")
    }

    fn rectangle(&self, aabb: Aabb) -> String {
        let ([x, y], [width, height]) = (
            self.local(aabb.position().to_tiles()),
            aabb.size().to_tiles(),
        );
        format!(r#"x="{x}" y="{y}" width="{width}" height="{height}""#)
    }

    /// The part of a block that is in view, filled with a pattern of its shape or else all over.
    fn block(&self, index: usize, block: &Block, patterned: bool) -> String {
        let clip = |corner: [i64; 2]| {
            [0, 1].map(|axis| corner[axis].clamp(self.min[axis], self.max[axis]) - self.min[axis])
        };
        let ([x, y], [right, top]) = (clip(block.min), clip(block.max));
        let (width, height, corners) = (right - x, top - y, block.kind.corners);
        let colour = if block.kind.shape.is_one_way() {
            "#4c9a5f"
        } else {
            "#8b919c"
        };
        let fill = match patterned {
            true => &format!("url(#b{index})"),
            false => colour,
        };
        format!(
            r#"<pattern id="b{index}" width="1" height="1" patternUnits="userSpaceOnUse"><polygon points="{corners}" fill="{colour}"/></pattern>
<rect x="{x}" y="{y}" width="{width}" height="{height}" fill="{fill}"/>
"#
        )
    }

    /// Each side that touches, or on a slope the corner, and the normal from its middle.
    fn contacts(&self, moved: &Moved) -> String {
        let ([left, bottom], [right, top]) =
            (moved.position().to_tiles(), moved.aabb().max().to_tiles());
        let lines = moved.contacts().iter().flat_map(|(side, contact)| {
            let [across, up] = contact.normal().map(|part| part > 0.0);
            let corner = [
                if across { left } else { right },
                if up { bottom } else { top },
            ];
            let [from, to] = match side {
                _ if contact.is_slope() => [corner; 2],
                Side::Floor => [[left, bottom], [right, bottom]],
                Side::Ceiling => [[left, top], [right, top]],
                Side::Left => [[left, bottom], [left, top]],
                Side::Right => [[right, bottom], [right, top]],
            };
            let middle = [0, 1].map(|axis| from[axis].midpoint(to[axis]));
            let tip = [0, 1].map(|axis| middle[axis] + 0.3 * f64::from(contact.normal()[axis]));
            [[from, to], [middle, tip]]
        });
        lines
            .map(|line| format!(r#"<polyline points="{}"/>"#, self.points(&line)))
            .collect()
    }
}
