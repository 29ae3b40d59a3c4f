use tilewire::{Aabb, Body, Commands, Denied, Entity, Game, PlayerContext, Shape, World};

/// A game that counts, and that logs its players' chat without any care.
#[derive(Clone)]
pub(crate) struct Tally;

impl Game for Tally {
    const NAME: &str = "tally";

    type Tile = u8;
    type Input = ();
    type Action = String;
    type Event = ();
    type Entity = ();
    type View = ();
    type Owned = ();
    type Global = u32;
    type ServerOnly = ();

    fn shape(&self, _: u8) -> Shape {
        Shape::EMPTY
    }

    fn keys(_: &mut ()) -> impl IntoIterator<Item = &mut bool> {
        []
    }

    fn new_player(&self, _: &mut World<Self>) -> (Body, (), ()) {
        let aabb = Aabb::from_tiles(1.0, 1.0, 1.0, 1.0).unwrap();
        (Body::new(aabb), (), ())
    }

    fn view(&self, _: &Entity<Self>) {}

    fn step_player(&self, _: &mut PlayerContext<Self>, (): &()) {}

    fn act(&self, _: &mut PlayerContext<Self>, chat: &String) -> Result<(), Denied> {
        log::info!("chat: {chat}");
        Err(Denied)
    }

    fn commands(&self, commands: &mut Commands<World<Self>>) {
        commands.add("add", ["count"], "Counts on", |world, count: u32| {
            world.global += count;
            Ok(world.global.to_string())
        });
        commands.add("flood", [], "Logs and answers 2 MB", |_, ()| {
            let line = "x".repeat(999) + "\n";
            (0..2000).for_each(|_| log::info!("{line}"));
            Ok(line.repeat(2000))
        });
        commands.add("mark", [], "Makes a file", |_, ()| {
            std::fs::write("mark", "").unwrap();
            Ok(String::new())
        });
        commands.add("hang", [], "Never returns", |_, ()| {
            log::info!("hanging");
            loop {
                std::thread::park();
            }
        });
    }
}
