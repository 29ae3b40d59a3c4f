//! Exact swept boxes on 2D tile maps.
