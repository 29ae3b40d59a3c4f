//! The collision examples, run as a user runs them.

mod support;

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::Stdio;

use serde_json::{Value, json};

fn run(example: &str, arguments: &[&str], input: &[u8]) -> String {
    let mut child = support::example(example)
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success());
    String::from_utf8(output.stdout).unwrap()
}

fn answers(arguments: &[&str], input: &[u8]) -> Vec<Value> {
    let output = run("scene", arguments, input);
    output
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

#[test]
fn each_scene_gets_its_position_and_contacts() {
    let input = concat!(
        "\u{feff}",
        r#"{"name": "floor seam", "solid": [[-5, 0, 30, 1]], "box": [0, 1, 1, 1], "moves": [[0.25, -0.125, 40]]}"#,
        "\r\n\r\n",
        r#"{"solid": [[2, 0, 1, 9], [0, 5, 2, 1]], "one_way": [[0.0, 2.0, 2.0, 1.0]], "box": [0, 0, 1, 1], "moves": [[9, 9, 1.0]]}"#,
    );
    let expected = [
        json!({"name": "floor seam", "position": [10.0, 1.0], "floor": true, "wall": false, "ceiling": false}),
        json!({"name": null, "position": [1.0, 4.0], "floor": false, "wall": true, "ceiling": true}),
    ];
    assert_eq!(answers(&[], input.as_bytes()), expected);
}

#[test]
fn a_bad_scene_gets_its_cause_and_the_next_is_still_read() {
    let cases: [(&[u8], &str); 9] = [
        (b"not json", "not JSON"),
        (b"\"\xff\"", "unicode"),
        (
            br#"{"box": [0, 0, 1, 1], "moves": [[1, 0, 1.5]]}"#,
            "moves: 1.5 is not a whole number",
        ),
        (br#"{"moves": []}"#, "`box` is missing"),
        (
            br#"{"box": [0, 0, 0, 1], "moves": []}"#,
            "box: a width or height",
        ),
        (
            br#"{"box": [0, 0, 1, 1], "moves": [[1e30, 0, 1]]}"#,
            "moves: a move is longer",
        ),
        (
            br#"{"box": [0, 0, 1, 1], "moves": [[0, 0, 4000000000]]}"#,
            "the limit is 1000000",
        ),
        (
            br#"{"box": [0, 0, 1, 1], "moves": [], "solid": [[0, 0, -1, 1]]}"#,
            "solid: -1.0 is not a whole number from 0",
        ),
        (
            br#"{"name": "typo", "box": [0, 0, 1, 1], "moves": [], "soild": []}"#,
            "unknown key `soild`",
        ),
    ];
    let answers = answers(&[], &cases.map(|(line, _)| line).join(&b'\n'));
    assert_eq!(answers.len(), cases.len());
    for (answer, (_, cause)) in answers.iter().zip(cases) {
        assert!(
            answer["error"].as_str().unwrap().contains(cause),
            "{answer}"
        );
    }
    assert_eq!(answers[8]["name"], "typo");
}

#[test]
fn a_line_that_is_not_json_keeps_its_name() {
    let input = concat!(
        r#"{"name": "bad", "box": [0, 0, 1, 1], "moves": [[NaN, 0, 1]]}"#,
        "\n",
        r#"{"box": [0, 0, 1, 1], "moves": [[1e999, -Infinity, 1]], "name" : "bad"}"#,
        "\n",
        r#"{"name":"bad","box":[0,"#,
    );
    let answers = answers(&[], input.as_bytes());
    assert_eq!(answers.len(), 3);
    for answer in answers {
        assert_eq!(answer["name"], "bad");
        assert!(answer["error"].as_str().unwrap().starts_with("not JSON"));
    }
}

#[test]
fn a_name_comes_back_with_no_raw_control_character() {
    let output = run("scene", &[], br#"{"name": "\u001b\u009b"}"#);
    assert!(
        output.starts_with(r#"{"name":"\u001b\u009b","#),
        "{output:?}"
    );
}

#[test]
fn the_pictures_in_the_docs_are_what_their_scenes_draw() {
    let images = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/images/collision");
    let scenes = fs::read(images.join("scenes.jsonl")).unwrap();
    let directory = tempfile::tempdir().unwrap();
    let count = answers(&["--svg", directory.path().to_str().unwrap()], &scenes).len();

    let pictures: Vec<_> = fs::read_dir(&directory)
        .unwrap()
        .map(Result::unwrap)
        .collect();
    assert_eq!((pictures.len(), count), (6, 6));
    for picture in pictures {
        let [drawn, kept] = [picture.path(), images.join(picture.file_name())]
            .map(|file| fs::read_to_string(file).unwrap());
        assert!(drawn.lines().eq(kept.lines()), "{picture:?} has changed");
    }
}

#[test]
fn a_long_scene_makes_a_small_picture_in_plain_colours() {
    let scene = br#"{"solid": [[0, 0, 50000, 1]], "box": [0, 1, 1, 1], "moves": [[40000, -1, 1]]}"#;
    let directory = tempfile::tempdir().unwrap();
    answers(&["--svg", directory.path().to_str().unwrap()], scene);
    let picture = fs::read_to_string(directory.path().join("1-scene.svg")).unwrap();
    assert!(picture.len() < 100_000 && !picture.contains("url("));
}

#[test]
fn the_platformer_makes_a_late_jump_and_an_early_one() {
    let output = run("platformer", &[], b"");
    for line in ["(coyote time)", "(jump buffer)", "ended at [32.25, 1.0]"] {
        assert!(output.contains(line), "{output}");
    }
}
