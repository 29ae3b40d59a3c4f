//! Draws the comparisons in criterion's saved runs as an SVG, and prints them as a table.
//!
//! `cargo run -p tilewire-benches --example chart -- OUT.svg BASELINE...`

#![expect(
    clippy::disallowed_methods,
    reason = "a chart need not have the same bits everywhere"
)]

use std::error::Error;
use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

/// A group, the peers of which the fastest counts, and the least ratio of its time to ours that we aim for.
const COMPARISONS: [(&str, &[&str], f64); 18] = [
    ("body", &["rapier", "rapier_cuboids"], 25.0),
    ("body", &["naive"], 1.0 / 4.0),
    ("rest", &["naive"], 1.0),
    ("move", &["rapier", "rapier_cuboids"], 40.0),
    ("move", &["naive"], 1.0 / 1.25),
    ("ray", &["parry"], 8.0),
    ("pairs", &["parry", "broccoli"], 4.0),
    ("pairs_mixed", &["parry", "broccoli"], 1.5),
    ("advance", &["game_loop"], 1.0 / 1.25),
    ("codec", &["speedy"], 1.0 / 1.1),
    ("broadcast", &["tokio"], 1.0),
    ("broadcast", &["tokio_worker"], 1.0),
    ("link", &["renet"], 1.25),
    ("replicate", &["replicon"], 5.0),
    ("parallel", &["one_worker"], 1.4),
    ("rooms", &["one_worker"], 1.7),
    ("light", &["sweeps"], 2.0),
    ("relight", &["full"], 10.0),
];

/// Where a ratio of 1 lies, and how wide a factor of ten is, in pixels.
const ORIGIN: f64 = 320.0;
const DECADE: f64 = 180.0;
const ROW: usize = 28;

struct Run {
    ours: f64,
    theirs: f64,
    peer: &'static str,
}

impl Run {
    fn read(baseline: &str, group: &str, peers: &[&'static str]) -> Result<Self, Box<dyn Error>> {
        let ours = median_nanos(baseline, group, "tilewire")?;
        let mut runs = Vec::new();
        for &peer in peers {
            let theirs = median_nanos(baseline, group, peer)?;
            runs.push(Self { ours, theirs, peer });
        }
        let fastest = runs
            .into_iter()
            .min_by(|a, b| a.theirs.total_cmp(&b.theirs));
        Ok(fastest.ok_or("a comparison has no peer")?)
    }

    fn ratio(&self) -> f64 {
        self.theirs / self.ours
    }
}

fn median_nanos(baseline: &str, group: &str, function: &str) -> Result<f64, String> {
    let target = env::var("CARGO_TARGET_DIR").unwrap_or("target".into());
    let path = format!("{target}/criterion/{group}/{function}/{baseline}/estimates.json");
    let read = || -> Result<f64, Box<dyn Error>> {
        let estimates: serde_json::Value = serde_json::from_slice(&fs::read(&path)?)?;
        let median = estimates["median"]["point_estimate"].as_f64();
        Ok(median.ok_or("it has no median")?)
    };
    read().map_err(|error| format!("{path}: {error}"))
}

fn main() -> Result<(), Box<dyn Error>> {
    let args: Vec<String> = env::args().skip(1).collect();
    let [out, baselines @ ..] = &args[..] else {
        return Err("usage: chart OUT.svg [BASELINE...]".into());
    };
    let latest = ["new".to_owned()];
    let baselines = if baselines.is_empty() {
        &latest
    } else {
        baselines
    };

    let mut rows = String::new();
    println!("| Group | Tilewire | Peer | Its time | Ratio | Least to most | Target |");
    println!("|---|---|---|---|---|---|---|");
    for (row, (group, peers, target)) in COMPARISONS.into_iter().enumerate() {
        let runs = baselines.iter().map(|name| Run::read(name, group, peers));
        let mut runs = runs.collect::<Result<Vec<_>, _>>()?;
        runs.sort_by(|a, b| a.ratio().total_cmp(&b.ratio()));
        let middle = &runs[runs.len() / 2];
        let [least, ratio, most] = [&runs[0], middle, &runs[runs.len() - 1]].map(Run::ratio);
        println!(
            "| `{group}` | {} | `{}` | {} | {} | {} to {} | {} |",
            time(middle.ours),
            middle.peer,
            time(middle.theirs),
            times(ratio),
            times(least),
            times(most),
            times(target),
        );
        let label = format!("{group} vs {}", middle.peer);
        draw_row(&mut rows, row, &label, [least, ratio, most], target)?;
    }
    fs::write(Path::new(out), frame(&rows)).map_err(|error| format!("{out}: {error}"))?;
    Ok(())
}

fn x_of(ratio: f64) -> f64 {
    (ORIGIN + DECADE * ratio.log10()).round()
}

fn draw_row(
    svg: &mut String,
    row: usize,
    label: &str,
    ratios: [f64; 3],
    target: f64,
) -> std::fmt::Result {
    let [least, end, most] = ratios.map(x_of);
    let (y, mark) = (56 + ROW * row, x_of(target));
    let colour = if ratios[1] >= target {
        "#2b6cd4"
    } else {
        "#d98200"
    };
    let (after, ratio) = (most.max(mark).max(ORIGIN) + 8.0, times(ratios[1]));
    writeln!(
        svg,
        r##"<g transform="translate(0 {y})"><text x="190" y="5" text-anchor="end">{label}</text>
<path d="M{ORIGIN} 0H{end}" stroke="{colour}" stroke-width="16"/><path d="M{least} 0H{most}" stroke="#222"/>
<path d="M{mark} -11v22" stroke="#222" stroke-width="2"/><text x="{after}" y="5">{ratio}</text></g>"##
    )
}

fn frame(rows: &str) -> String {
    let bottom = 44 + ROW * COMPARISONS.len();
    let gridline = |ratio: f64| {
        let (x, y) = (x_of(ratio), bottom + 16);
        format!(
            r##"<path d="M{x} 40V{bottom}" stroke="#ccc"/><text x="{x}" y="{y}" text-anchor="middle">{ratio}×</text>"##
        )
    };
    let grid = [0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0].map(gridline);
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="760" height="{}" font-family="sans-serif" font-size="13">
<rect width="100%" height="100%" fill="#fff"/>
<text x="380" y="22" text-anchor="middle">The peer's time divided by Tilewire's. The thin line spans the runs, and the mark is the target.</text>
{}
{rows}</svg>
"##,
        bottom + 28,
        grid.join("\n")
    )
}

fn times(ratio: f64) -> String {
    format!("{ratio:.*}×", decimals(ratio))
}

fn time(nanos: f64) -> String {
    let (value, unit) = match nanos {
        ..1e3 => (nanos, "ns"),
        ..1e6 => (nanos / 1e3, "µs"),
        _ => (nanos / 1e6, "ms"),
    };
    format!("{value:.*} {unit}", decimals(value))
}

/// For three significant digits, or two below 1.
fn decimals(value: f64) -> usize {
    usize::from(value < 100.0) + usize::from(value < 10.0)
}
