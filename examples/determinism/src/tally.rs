use tilewire::collide::{Moved, Surface};
use tilewire::{Decode, Encode, Terrain};

use crate::Pinball;
use crate::level::{PLATFORM_COUNT, SHAPE_COUNT};

/// How often the balls have met each part of collision. It is state, so it is hashed too.
#[derive(Clone, Debug, Default, Encode, Decode)]
pub struct Tally {
    /// Hits on each of the level's shapes; for the empty one, steps that hit nothing.
    pub shapes: [u32; SHAPE_COUNT],
    /// Those of the hits that were on a slanted face.
    pub slopes: [u32; SHAPE_COUNT],
    /// Contacts with each platform.
    pub platforms: [u32; PLATFORM_COUNT],
    /// Balls that a platform crushed.
    pub crushes: u32,
    /// Pairs from the broadphase that went on to collide.
    pub collisions: u32,
    /// Balls that a ray found through the broadphase.
    pub shots: u32,
}

impl Tally {
    pub(crate) fn count(&mut self, moved: &Moved, terrain: &Terrain<Pinball>) {
        self.shapes[0] += u32::from(moved.hits().is_empty());
        self.crushes += u32::from(moved.crushed());
        for (_, hit) in moved.hits().iter() {
            if let Some(tile) = hit.tile().and_then(|tile| terrain.tile(tile)) {
                self.shapes[usize::from(tile)] += 1;
                self.slopes[usize::from(tile)] += u32::from(hit.is_slope());
            }
        }
        for (_, contact) in moved.contacts().iter() {
            if let Surface::MovingSolid(index) = contact.surface() {
                self.platforms[index as usize] += 1;
            }
        }
    }
}
