use std::fmt;

use glam::I64Vec2;

use crate::boxes::band::Entry;
use crate::boxes::bands::Bands;
use crate::boxes::layers::Layers;
use crate::boxes::pairs::{Pairs, Split, TooManyPairs};
use crate::geometry::Aabb;
use crate::rays::{Ray, RayHit};

/// Finds which of many boxes overlap each other, a region or a ray.
///
/// [`rebuild`](Self::rebuild) it whenever the boxes have moved. It knows a box by its index in that
/// call, and has no cell size or world size to set. Every answer is exact, replaces what the
/// caller's buffer held, and comes in an order that depends on nothing but the answer itself.
///
/// ```
/// use tilewire_collide::{Aabb, Broadphase, Layers};
///
/// let boxes = [
///     Aabb::from_tiles(0.0, 0.0, 1.0, 2.0)?,
///     Aabb::from_tiles(9.0, 0.0, 1.0, 2.0)?,
///     Aabb::from_tiles(0.5, 1.0, 1.0, 2.0)?,
/// ];
/// let (mut broadphase, mut pairs) = (Broadphase::new(), Vec::new());
///
/// broadphase.rebuild(boxes.map(|aabb| (aabb, Layers::ALL)));
/// broadphase.pairs(&mut pairs)?;
/// assert_eq!(pairs, [(0, 2)]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Broadphase {
    boxes: Vec<Entry>,
    bands: Bands,
    pairs: Pairs,
    split: Split,
    max_pairs: usize,
}

impl Broadphase {
    /// How many pairs an answer may have, unless [`with_max_pairs`](Self::with_max_pairs) says
    /// otherwise.
    pub const DEFAULT_MAX_PAIRS: usize = 1 << 20;

    /// One with no boxes.
    pub fn new() -> Self {
        Self {
            boxes: Vec::new(),
            bands: Bands::default(),
            pairs: Pairs::default(),
            split: Split::default(),
            max_pairs: Self::DEFAULT_MAX_PAIRS,
        }
    }

    /// Sets how many pairs an answer may have. A heap of boxes in one place makes a great many.
    #[must_use]
    pub fn with_max_pairs(self, max_pairs: usize) -> Self {
        Self { max_pairs, ..self }
    }

    /// Replaces all the boxes. Each comes with the layers that it is on.
    ///
    /// # Panics
    ///
    /// If there are more than `u32::MAX` of them.
    pub fn rebuild(&mut self, boxes: impl IntoIterator<Item = (Aabb, Layers)>) {
        let entries = boxes.into_iter().enumerate();
        self.boxes.clear();
        self.boxes
            .extend(entries.map(|(index, (aabb, layers))| Entry {
                min: aabb.position().0,
                max: aabb.max().0,
                layers,
                index: index as u32,
            }));
        assert!(u32::try_from(self.len()).is_ok(), "too many boxes");
        self.bands.rebuild(&self.boxes);
    }

    /// How many boxes it holds.
    pub fn len(&self) -> usize {
        self.boxes.len()
    }

    /// Whether it holds no box.
    pub fn is_empty(&self) -> bool {
        self.boxes.is_empty()
    }

    /// Every two boxes that overlap, whatever their layers: sorted, with the lesser index first.
    ///
    /// # Errors
    ///
    /// As soon as there are too many pairs. `out` is then empty.
    pub fn pairs(&mut self, out: &mut Vec<(usize, usize)>) -> Result<(), TooManyPairs> {
        out.clear();
        self.pairs.start(self.len(), self.max_pairs);
        for band in self.bands.all() {
            self.pairs.sweep(band.entries, band.floor)?;
        }
        self.pairs.finish(out);
        Ok(())
    }

    /// Every box on a layer of `first`, with each box on a layer of `second` that it overlaps:
    /// sorted. Two boxes that fit either way round come once, with the lesser index first.
    ///
    /// Overlaps that were not asked for, such as of bullets with each other, cost no time.
    ///
    /// # Errors
    ///
    /// As soon as there are too many pairs. `out` is then empty.
    pub fn pairs_between(
        &mut self,
        first: Layers,
        second: Layers,
        out: &mut Vec<(usize, usize)>,
    ) -> Result<(), TooManyPairs> {
        out.clear();
        self.pairs.start(self.len(), self.max_pairs);
        for band in self.bands.all() {
            self.split.reset(self.boxes.len());
            self.split.fill(band, [first, second]);
            self.pairs.sweep_split(&self.split, band.floor)?;
        }
        self.pairs.finish(out);
        Ok(())
    }

    /// The boxes on a layer of `mask` that overlap `region`, in order of index.
    pub fn overlapping(&self, region: Aabb, mask: Layers, out: &mut Vec<usize>) {
        out.clear();
        let (min, max) = (region.position().0, region.max().0);
        for band in self.bands.between(min.y, max.y - 1) {
            band.search(min, max, &mut |entry| {
                let overlap_starts_here = entry.min.y.max(min.y) >= band.floor;
                if overlap_starts_here && mask.intersects(entry.layers) {
                    out.push(entry.index as usize);
                }
            });
        }
        out.sort_unstable();
    }

    /// The boxes on a layer of `mask` that `ray` gets into: nearest first, then in order of index.
    pub fn cast_ray(&self, ray: Ray, mask: Layers, out: &mut Vec<RayHit<usize>>) {
        out.clear();
        let ends = [ray.start().0.y, ray.end().0.y];
        let (low, high) = (ends[0].min(ends[1]), ends[0].max(ends[1]));
        for band in self.bands.between(low, high) {
            let y = [low.max(band.floor), high.min(band.ceiling)].map(i64::from);
            let x = ray.line().x_range(y);
            let [min, max] = [0, 1].map(|end| I64Vec2::new(x[end], y[end]).as_ivec2());
            band.search(min, max, &mut |entry| {
                if mask.intersects(entry.layers) {
                    let (min, max) = (entry.min.into(), entry.max.into());
                    out.extend(ray.hit_rectangle(min, max, entry.index as usize));
                }
            });
        }
        out.sort_unstable_by_key(|hit| (hit.impact.time, hit.index()));
        out.dedup_by_key(|hit| hit.index());
    }
}

impl Default for Broadphase {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Broadphase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Broadphase")
            .field("len", &self.len())
            .field("max_pairs", &self.max_pairs)
            .finish_non_exhaustive()
    }
}
