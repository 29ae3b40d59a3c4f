use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use clap::Args;
use tilewire::channel::{Fingerprint, KeyChange};

use super::*;
use crate::MapArgs;

#[derive(clap::Args)]
struct Flags {
    /// The seed
    #[arg(long, default_value_t = 1)]
    seed: u8,
    #[arg(long)]
    world: Option<PathBuf>,
    #[command(flatten)]
    map: MapArgs,
}

const FLAGS: &[MenuFlag] = &[
    MenuFlag::text("seed", "Seed"),
    MenuFlag::world("world", "World", "worlds"),
    MenuFlag::map("map", "Map"),
    MenuFlag::text_for_file("level", "Level"),
];

#[derive(Clone, Default)]
struct Notes(Rc<RefCell<BTreeMap<String, String>>>);

impl Memory for Notes {
    fn recall(&self, key: &str) -> Option<String> {
        self.0.borrow().get(key).cloned()
    }

    fn remember(&self, key: &str, text: &str) {
        self.0.borrow_mut().insert(key.into(), text.into());
    }
}

fn facts() -> Facts {
    Facts {
        program: "my-game",
        about: "",
        flags: FLAGS,
        command: Flags::augment_args(clap::Command::new("")),
        is_desktop: true,
        data_folder: None,
        default_name: "ann".into(),
        given_name: None,
    }
}

/// A player who has only the keyboard.
struct Player(Menu);

impl Player {
    fn new(notes: &Notes) -> Self {
        Self(Menu::new(facts(), notes.clone()))
    }

    fn page(&self) -> Page {
        self.0.page().unwrap()
    }

    fn labels(&self) -> Vec<String> {
        self.page().rows.into_iter().map(|row| row.label).collect()
    }

    fn go_to(&mut self, label: &str) {
        for _ in self.labels() {
            if self.labels()[self.page().focus] == label {
                return;
            }
            self.0.press(&Key::Down);
        }
        panic!("{label} is not in {:?}", self.labels());
    }

    fn choose(&mut self, label: &str) -> Option<Order> {
        self.go_to(label);
        self.0.press(&Key::Enter)
    }

    /// Types where the keyboard is, and presses Enter.
    fn enter(&mut self, text: &str) -> Option<Order> {
        self.0.press(&Key::Text(text.into()));
        self.0.press(&Key::Enter)
    }
}

fn join(address: &str, name: &str, password: Option<&str>) -> Option<Order> {
    Some(Order::Join(JoinOrder {
        address: address.into(),
        name: name.into(),
        password: password.map(String::from),
    }))
}

fn arguments(order: Option<Order>) -> String {
    match order {
        Some(Order::Play(play)) => play.arguments.join(" "),
        other => panic!("{other:?}"),
    }
}

fn listed(name: &str, address: &str, has_password: bool) -> Listed {
    Listed {
        name: name.into(),
        address: address.into(),
        players: 1,
        max_players: 8,
        has_password,
        is_same_version: true,
        ping: Duration::from_millis(12),
    }
}

#[test]
fn a_page_offers_only_what_a_browser_can_do() {
    let all = [
        "Your name",
        "Play",
        "Host",
        "Join",
        "Watch a replay",
        "Quit",
    ];
    assert_eq!(Player::new(&Notes::default()).labels(), all);
    let facts = Facts {
        is_desktop: false,
        ..facts()
    };
    let mut player = Player(Menu::new(facts, Notes::default()));
    assert_eq!(player.labels(), [all[0], all[1], all[3], all[4]]);
    player.choose("Play");
    assert_eq!(player.labels(), ["Seed", "Start", "Back"]);
    assert_eq!(arguments(player.choose("Start")), "");
}

#[test]
fn hosting_gives_the_flags_and_all_but_the_password_are_there_next_time() {
    let notes = Notes::default();
    let mut player = Player::new(&notes);
    player.go_to("Your name");
    player.enter("Зоя ");
    player.choose("Host");
    player.go_to("Password");
    player.0.press(&Key::Text("hush ".into()));
    assert!(!format!("{:?}", player.page()).contains("hush"));
    player.go_to("Seed");
    let open = "--seed=7 --announce=Зоя's game --bind=0.0.0.0:7777";
    let with_password = format!("{open} --password=hush ");
    assert_eq!(arguments(player.enter("7")), with_password);
    player.0.entered();
    assert!(!player.0.is_open());
    assert!(!format!("{:?}", notes.0).contains("hush"));

    let mut player = Player::new(&notes);
    player.choose("Play");
    let unannounced = "--seed=7 --bind=0.0.0.0:7777";
    assert_eq!(arguments(player.choose("Start")), unannounced);
}

#[test]
fn a_new_world_takes_an_unused_folder_and_a_saved_one_hides_no_later_choice() {
    let (data, notes) = (tempfile::tempdir().unwrap(), Notes::default());
    let folder = |name| data.path().join("worlds").join(name);
    let start = |labels: &[&str]| {
        let facts = Facts {
            data_folder: Some(data.path().into()),
            ..facts()
        };
        let mut player = Player(Menu::new(facts, notes.clone()));
        for label in labels {
            player.choose(label);
        }
        player.go_to("Seed");
        player
    };
    for (name, seed) in [("my-game-1", "1"), ("my-game-2", "2")] {
        let mut player = start(&["Play", "World", "New"]);
        let world = format!("--world={} ", folder(name).display());
        assert!(arguments(player.enter(seed)).contains(&world));
        fs::create_dir_all(folder(name)).unwrap();
        player.0.entered();
    }
    let mut player = start(&["Play"]);
    player.0.press(&Key::Left);
    assert!(arguments(player.0.press(&Key::Enter)).contains("my-game-2"));
    assert!(!arguments(player.enter("0")).contains("--world"));
}

#[test]
fn a_bad_value_is_named_by_its_row() {
    for (label, text, problem) in [
        ("Seed", "300", "Seed: 300 is not in 0..=255."),
        ("Port", "70000", "Port: a port is a number up to 65535."),
        ("Level", "2", "Map: choose one first."),
    ] {
        let mut player = Player::new(&Notes::default());
        player.choose("Host");
        player.go_to(label);
        assert_eq!(player.enter(text), None);
        assert_eq!(player.page().problem.unwrap(), problem);
    }
}

#[test]
fn worlds_maps_and_replays_are_chosen_from_folders() {
    let data = tempfile::tempdir().unwrap();
    let at = |path: &str| {
        PathBuf::from_iter(
            [data.path()]
                .into_iter()
                .chain(path.split('/').map(Path::new)),
        )
    };
    for file in [
        "worlds/old/world.save",
        "maps/a.LDtk",
        "maps/b.png",
        "replays/my-game/x.replay",
    ] {
        fs::create_dir_all(at(file).parent().unwrap()).unwrap();
        fs::write(at(file), "").unwrap();
    }
    let facts = Facts {
        data_folder: Some(data.path().into()),
        ..facts()
    };
    let mut player = Player(Menu::new(facts, Notes::default()));
    for label in ["Play", "Record", "World", "old", "Map"] {
        player.choose(label);
    }
    player.go_to("Go to");
    player.enter(&at("maps").to_string_lossy());
    assert_eq!(player.labels(), ["Go to", "None", "..", "a.LDtk", "Back"]);
    player.choose("a.LDtk");
    assert!(!arguments(player.choose("Start")).contains("--world"));
    player.choose("World");
    player.choose("old");
    let [world, map, replay] = ["worlds/old", "maps/a.LDtk", "replays/my-game/game.replay"]
        .map(|path| at(path).display().to_string());
    let expected = format!("--world={world} --map={map} --record={replay} ");
    assert!(arguments(player.choose("Start")).starts_with(&expected));

    player.choose("Back");
    player.choose("Watch a replay");
    let watch = Order::Watch(at("replays/my-game/x.replay"));
    assert_eq!(player.0.press(&Key::Enter), Some(watch));
    player.go_to("Go to");
    assert_eq!(player.enter("gone"), None);
    assert!(player.page().problem.unwrap().starts_with("There is no"));
}

#[test]
fn a_password_is_asked_for_until_it_is_right_and_goes_to_no_other_server() {
    let mut player = Player::new(&Notes::default());
    player.choose("Join");
    assert_eq!(player.enter("one"), join("one", "ann", None));
    for (asked, typed) in [("needs a password", "a"), ("is wrong", "b")] {
        player.0.ended(Ending::WrongPassword);
        assert!(player.page().paragraphs[0].contains(asked));
        assert_eq!(player.enter(typed), join("one", "ann", Some(typed)));
    }
    player.0.entered();
    player.0.ended(Ending::LinkLost);
    assert_eq!(player.choose("Reconnect"), join("one", "ann", Some("b")));
    assert_eq!(player.0.press(&Key::Escape), Some(Order::Cancel));
    player.choose("Join");
    assert_eq!(player.enter("2"), join("one2", "ann", None));
}

#[test]
fn another_name_holds_for_that_server_alone() {
    let notes = Notes::default();
    let mut player = Player::new(&notes);
    player.0.join("one", None);
    player.0.ended(Ending::NameTaken);
    assert_eq!(player.enter("anna"), join("one", "anna", None));
    player.0.entered();

    let mut player = Player::new(&notes);
    player.choose("Join");
    assert_eq!(player.choose("one"), join("one", "anna", None));
    assert_eq!(player.0.join("two", None), join("two", "ann", None));
}

#[test]
fn a_changed_key_is_accepted_only_on_purpose() {
    let [known, new] = [1, 2].map(|byte| Fingerprint::from_bytes([byte; 32]));
    let changed = Ending::ChangedKey(KeyChange::new("one:7777", known, new).into());
    let mut player = Player::new(&Notes::default());
    player.0.join("one", None);
    player.0.ended(changed.clone());
    assert!(player.page().paragraphs[2].ends_with(&new.to_string()));
    assert_eq!(player.0.press(&Key::Enter), None);
    assert_eq!(player.0.join("one", None), join("one", "ann", None));
    player.0.ended(changed);
    let accepting = join(&format!("one:7777#{new}"), "ann", None);
    assert_eq!(player.choose("Accept the new key"), accepting);
}

#[test]
fn the_last_five_servers_are_remembered_without_a_links_password() {
    let notes = Notes::default();
    let link = "https://page/?password=hush#join=web:1&password=hush&hashes=ab";
    for address in ["a", "b", "c", "d", "e#ab", link, "c", "failed"] {
        let mut player = Player::new(&notes);
        player.0.join(address, None);
        match address {
            "failed" => player.0.ended(Ending::TimedOut),
            _ => player.0.entered(),
        }
    }
    let mut player = Player::new(&notes);
    player.choose("Join");
    assert_eq!(player.labels()[3..8], ["c", "web:1", "e", "d", "b"]);
    let kept = join("#join=web:1&hashes=ab", "ann", None);
    assert_eq!(player.choose("web:1"), kept);
}

#[test]
fn the_network_is_searched_only_on_its_page_and_the_keyboard_stays_on_its_game() {
    let mut player = Player::new(&Notes::default());
    assert!(!player.0.shows_lan());
    player.choose("Join");
    assert!(player.0.shows_lan());
    player.0.found(Ok(vec![listed("Bo's", "b:1", true)]));
    player.go_to("Bo's");
    let both = vec![listed("Al's", "a:1", false), listed("Bo's", "b:1", true)];
    player.0.found(Ok(both));
    let detail = Value::Detail("1/8 players  12 ms".into());
    assert_eq!(player.page().rows[3].value, detail);
    assert_eq!(player.0.press(&Key::Enter), None);
    assert!(!player.0.shows_lan());
    assert_eq!(player.enter("word"), join("b:1", "ann", Some("word")));
    assert!(!player.0.shows_lan());
}

#[test]
fn a_ban_offers_no_reconnect_and_escape_closes_one_page_at_a_time() {
    let mut player = Player::new(&Notes::default());
    player.0.join("one", None);
    player.0.entered();
    player.0.open_in_game(None);
    player.0.not_saved("the disk is full".into());
    player.0.press(&Key::Escape);
    assert_eq!(player.page().title, "Menu");
    player.0.press(&Key::Escape);
    assert!(!player.0.is_open());

    player.0.ended(Ending::Banned(String::new()));
    assert_eq!(player.labels(), ["Back"]);
    for _ in 0..2 {
        player.0.press(&Key::Escape);
        assert_eq!(player.page().title, "My Game");
    }
}
