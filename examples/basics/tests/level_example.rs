//! The level example, run as a user runs it.

mod support;

use std::fs::{self, File};
use std::io::BufReader;
use std::path::Path;
use std::process::Output;

use serde_json::{Value, json};

/// One tile of two by two pixels: upright, turned a quarter clockwise, and as an object that is
/// turned the same way.
const MAP: &str = r#"<map orientation="orthogonal" width="3" height="1" tilewidth="2" tileheight="2">
 <tileset firstgid="1" name="set" tilewidth="2" tileheight="2" tilecount="1" columns="1"><image source="set.png"/></tileset>
 <layer width="3" height="1"><data encoding="csv">1,2684354561,0</data></layer>
 <objectgroup><object type="Sign" gid="1" x="4" y="0" rotation="90"/></objectgroup>
</map>"#;

fn run(map: &Path, pictures: &Path) -> Output {
    support::example("level")
        .args([map, "--png".as_ref(), pictures])
        .output()
        .unwrap()
}

#[test]
fn a_level_is_printed_and_drawn() {
    let folder = tempfile::TempDir::new().unwrap();
    let [map, art, pictures] = ["cave.tmx", "set.png", "out"].map(|name| folder.path().join(name));
    fs::write(&map, MAP).unwrap();
    let without_art = run(&map, &pictures);
    assert_eq!(without_art.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&without_art.stderr).contains("set.png"));

    let encoder = png::Encoder::new(File::create(&art).unwrap(), 2, 2);
    encoder
        .write_header()
        .unwrap()
        .write_image_data(&[1, 2, 3, 4])
        .unwrap();
    let output = run(&map, &pictures);
    assert!(output.status.success());
    assert_eq!(
        serde_json::from_slice::<Value>(&output.stdout).unwrap(),
        json!({
            "name": "cave", "width": 3, "height": 1, "tile_pixels": [2, 2],
            "objects": [{ "kind": "Sign", "box": [2.0, 1.0, 1.0, 1.0] }],
        })
    );
    let picture = BufReader::new(File::open(pictures.join("cave.png")).unwrap());
    let mut pixels = [[0; 4]; 12];
    png::Decoder::new(picture)
        .read_info()
        .unwrap()
        .next_frame(pixels.as_flattened_mut())
        .unwrap();
    assert_eq!(
        pixels.map(|[red, ..]| red),
        [1, 2, 3, 1, 3, 1, 3, 4, 4, 2, 4, 2]
    );

    // A map called as its tileset's image must not be drawn over it.
    let (namesake, before) = (folder.path().join("set.tmx"), fs::read(&art).unwrap());
    fs::write(&namesake, MAP).unwrap();
    assert!(!run(&namesake, folder.path()).status.success());
    assert_eq!(fs::read(&art).unwrap(), before);
}
