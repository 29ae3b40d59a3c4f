//! Smooth coloured tile lighting that does not leak through walls.
