use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};

fn arena(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tilewire-arena"));
    command.current_dir(folder).args(arguments.split(' '));
    command.env("TILEWIRE_DATA", folder.join("data"));
    command
}

#[test]
fn the_console_sets_the_opponents_and_the_frag_limit_and_each_given_map_waits_in_a_room() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("arena-console");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("map.txt"), "........\n........\n..#.....").unwrap();
    let serve = "serve --bind 127.0.0.1:0 --max-players 5 --map map.txt --map map.txt";
    let mut serve = arena(&folder, serve);
    let mut server = (serve.stdin(Stdio::piped()).stdout(Stdio::piped()))
        .spawn()
        .unwrap();
    let script = "list\nbots\nbots 12\nbots 1\nfrag_limit 7\nstatus\nstop";
    writeln!(server.stdin.take().unwrap(), "{script}").unwrap();
    let output = String::from_utf8(server.wait_with_output().unwrap().stdout).unwrap();
    let opponents = "opponents: 3\nopponents: 5\nopponents: 1\n";
    for expected in [
        "0 of 5 players",
        opponents,
        "the first to 7 wins",
        "rooms: 3",
    ] {
        assert!(output.contains(expected), "{output}");
    }
}

#[test]
fn the_usual_opponents_keep_a_place_free_and_give_way_to_people() {
    assert_one_gives_way("--max-players 3", 1, &["Bolt", "Cog"]);
}

#[test]
fn among_several_matches_the_usual_opponents_keep_a_place_free_in_their_own() {
    assert_one_gives_way("--matches 2", 5, &["Bolt", "Cog", "Diode"]);
}

/// Starts a server with the usual `opponents`, and sees the last of them leave once `people` come.
fn assert_one_gives_way(flags: &str, people: usize, opponents: &[&str]) {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("arena-giving-way-{people}"));
    fs::create_dir_all(&folder).unwrap();
    let mut serve = arena(&folder, &format!("serve --bind 127.0.0.1:0 {flags}"));
    let serve = serve.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut server = serve.spawn().unwrap();
    let mut console = server.stdin.take().unwrap();
    let mut lines = BufReader::new(server.stdout.take().unwrap()).lines();
    let mut after = |opening: &str| {
        let rest = lines.find_map(|line| Some(line.ok()?.strip_prefix(opening)?.to_owned()));
        rest.unwrap()
    };
    let address = after("listening on ");
    writeln!(console, "bots").unwrap();
    let count = after("opponents: ");
    let join = format!("bots --connect {address} --count {people} --seconds 120 --name ann");
    let mut person = arena(&folder, &join).stdout(Stdio::null()).spawn().unwrap();
    let (mut names, staying) = (Vec::new(), &opponents[..opponents.len() - 1]);
    let has_given_way = (0..1200).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(50));
        writeln!(console, "list").unwrap();
        let mut answer = lines.by_ref().map(Result::unwrap);
        let count = answer.find_map(|line| {
            line.strip_suffix(" players")?
                .split_once(" of ")?
                .0
                .parse()
                .ok()
        });
        names = Vec::from_iter(answer.take(count.unwrap()));
        let named = |name| names.iter().filter(|line| line.starts_with(name)).count();
        names.len() == people + staying.len()
            && named("ann") == people
            && staying.iter().all(|name| named(*name) == 1)
    });
    writeln!(console, "stop").unwrap();
    server.wait().unwrap();
    person.wait().unwrap();
    assert_eq!(count, opponents.len().to_string());
    assert!(has_given_way, "{names:?}");
}

#[test]
fn a_recording_of_a_match_verifies_without_its_map() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("arena-recording");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("map.txt"), "........\n........\n..#.....").unwrap();
    let serve = "serve --bind 127.0.0.1:0 --map map.txt --bots 2 --record match.replay";
    let mut serve = arena(&folder, serve);
    let serve = serve.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut server = serve.spawn().unwrap();
    let mut lines = BufReader::new(server.stdout.take().unwrap()).lines();
    let listening =
        lines.find_map(|line| Some(line.ok()?.strip_prefix("listening on ")?.to_owned()));
    let bots = format!(
        "bots --connect {} --count 2 --seconds 1",
        listening.unwrap()
    );
    // On a loaded machine they may not get in within a second, and the recording holds either way.
    arena(&folder, &bots).output().unwrap();
    writeln!(server.stdin.take().unwrap(), "stop").unwrap();
    assert!(server.wait().unwrap().success());

    fs::remove_file(folder.join("map.txt")).unwrap();
    let verify = || {
        arena(&folder, "replay verify match.replay")
            .output()
            .unwrap()
            .status
            .code()
    };
    assert_eq!(verify(), Some(0));

    let mut bytes = fs::read(folder.join("match.replay")).unwrap();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    fs::write(folder.join("match.replay"), bytes).unwrap();
    assert_eq!(verify(), Some(1));
}
