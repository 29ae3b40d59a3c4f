//! Boxes against boxes: the swept test and the broadphase.
