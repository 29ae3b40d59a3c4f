//! A clock-free fixed-timestep scheduler with three independent rates, and a pacer.
