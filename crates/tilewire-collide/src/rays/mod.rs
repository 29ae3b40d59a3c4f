//! Rays and lines of sight.
