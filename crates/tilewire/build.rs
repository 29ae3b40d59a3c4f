//! Names what the features come to on the target, since a feature cannot depend on it.
//!
//! - `lan`: discovery on the local network.
//! - `native`: sockets, threads and files.
//! - `net`: the encrypted link of `tilewire-net`.
//! - `web`: a browser's link, from `tilewire-web`.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(lan, native, net, web)");
    let has = |feature| env::var_os(format!("CARGO_FEATURE_{feature}")).is_some();
    let is_wasm = env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "wasm32");
    let has_no_system = env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "unknown");
    let is_page = is_wasm && has_no_system;
    for (name, holds) in [
        ("lan", has("LAN") && !is_page),
        ("native", has("NATIVE") && !is_page),
        ("net", has("NET") && !is_page),
        ("web", has("NET") && is_page),
    ] {
        if holds {
            println!("cargo::rustc-cfg={name}");
        }
    }
}
