//! The commands that every server has.

use std::path::{Path, PathBuf};

use tilewire_channel::{Channel, Disconnect};
use tilewire_tick::{Rates, RatesError};

use super::Server;
use crate::commands::{CommandError, Commands, Text, Words, split_name};
use crate::game::Game;
use crate::names::{check_name, printable};
use crate::simulation::Cause;
use crate::storage::{PendingSave, SaveError};

type Answer = Result<String, String>;

/// A command's answer, which may have to wait for a save.
pub(super) struct Reply(Result<String, CommandError>, Option<PendingSave>);

impl Reply {
    pub(super) fn wait(self) -> Result<String, CommandError> {
        let saved = self.1.map_or(Ok(()), PendingSave::wait);
        saved.map_err(|error| CommandError::Failed(not_saved(&error)))?;
        self.0
    }
}

impl<G: Game> Server<G> {
    /// Runs a line as typed at a console, between two ticks, and returns its answer. `help` lists
    /// the commands. An empty line does nothing.
    ///
    /// The game's own commands run in the main room, or after `@NAME` in that one.
    pub fn command(&mut self, line: &str) -> Result<String, CommandError> {
        self.start_command(line).wait()
    }

    pub(super) fn start_command(&mut self, line: &str) -> Reply {
        let (own, of_game) = (self.own_commands(), self.simulation.commands());
        let answer = split_name(line).and_then(|(name, _)| match name {
            "" => Ok(String::new()),
            _ if self.is_stopped => Err(CommandError::Failed("the server has stopped".into())),
            _ if own.has(name) => own.run(self, line),
            _ if of_game.has(name) => self.apply(Cause::Command(line.trim())),
            _ if name.starts_with('@') => self.command_in_room(line),
            _ => Err(CommandError::Unknown(name.to_owned())),
        });
        Reply(answer, self.commanded_save.take())
    }

    /// Adds commands that are no part of the game's rules. They are not recorded, so they may read
    /// files or the time, and change the rooms through [`edit`](Self::edit).
    #[must_use]
    pub fn with_commands(mut self, add: impl Fn(&mut Commands<Self>) + Send + 'static) -> Self {
        self.more_commands.push(Box::new(add));
        self
    }

    fn own_commands(&self) -> Commands<Self> {
        let mut commands = built_in();
        self.more_commands.iter().for_each(|add| add(&mut commands));
        commands
    }

    fn command_in_room(&mut self, line: &str) -> Result<String, CommandError> {
        let usage = |problem| CommandError::Usage {
            problem,
            usage: "@<room> <command...>".into(),
        };
        let mut words = Words::new(&line.trim_start()[1..]);
        let room = words.next().map_err(usage)?.unwrap_or_default();
        let line = words.rest().unwrap_or_default();
        match split_name(line)? {
            (name, _) if self.simulation.commands().has(name) => {
                self.apply(Cause::CommandIn { room, line })
            }
            (name, _) => Err(usage(format!(
                "{name:?} is not one of the game's own commands"
            ))),
        }
    }
}

fn built_in<G: Game>() -> Commands<Server<G>> {
    let mut commands = Commands::<Server<G>>::new();
    commands
        .add(
            "help",
            ["command"],
            "Lists the commands, or explains one",
            help,
        )
        .add(
            "stop",
            ["force"],
            "Saves, tells every client, and stops; `stop force` even if the save fails",
            stop,
        )
        .add(
            "recording",
            ["file"],
            "Records a replay to a file; `recording off` ends it",
            recording,
        )
        .add("save", [], "Saves the world", |server, ()| {
            let pending = server.start_save().map_err(|error| error.to_string())?;
            server.commanded_save = Some(pending);
            Ok("saved".into())
        })
        .add("list", [], "Lists the players", list)
        .add(
            "kick",
            ["name", "reason"],
            "Removes a player; quote a name with spaces",
            kick,
        )
        .add(
            "ban",
            ["name", "reason"],
            "Removes a player, and keeps out its name and address",
            ban,
        )
        .add("unban", ["name"], "Lifts a ban", |server, name: String| {
            let was_banned = server.gate.accounts.unban(&name);
            let answer = was_banned.then(|| format!("unbanned {name}"));
            answer.ok_or_else(|| format!("{name:?} is not banned"))
        })
        .add(
            "unclaim",
            ["name"],
            "Lets the next to log in claim a name, with its saved state",
            unclaim,
        )
        .add(
            "unclaim_unused",
            ["minutes", "old"],
            "Frees every name that was played for less than a minute, or so many, and drops its player",
            unclaim_unused,
        )
        .add(
            "say",
            ["text"],
            "Tells every player",
            |server, Text(text)| {
                let text = printable(&text);
                server.happen(Cause::Say(&text));
                Ok(format!("said: {text}"))
            },
        )
        .add("status", ["json"], "Shows how the server is doing", status)
        .add("pause", [], "Stops game time", |server, ()| {
            server.set_paused(true);
            Ok("paused".into())
        })
        .add("resume", [], "Lets game time run again", |server, ()| {
            server.set_paused(false);
            Ok("resumed".into())
        });
    add_rate_commands(&mut commands);
    commands
}

fn not_saved(error: &SaveError) -> String {
    match error {
        SaveError::NotSynced(_) => error.to_string(),
        _ => format!("not saved: {error}"),
    }
}

fn stop<G: Game>(server: &mut Server<G>, force: Option<String>) -> Answer {
    match force {
        // Stopping saves too, but by then the players are gone and there is no way back.
        None => match (server.storage)
            .save_before_close(&server.simulation.rooms, &server.gate.accounts)
        {
            Ok(()) | Err(SaveError::NoFolder) => {}
            Err(error) => {
                let advice = "try `stop` again, or `stop force` to stop regardless";
                let error = not_saved(&error);
                return Err(format!("{error}; the server is still running: {advice}"));
            }
        },
        Some(word) if word.eq_ignore_ascii_case("force") => {}
        Some(other) => return Err(format!("stop takes `force` or nothing, not {other:?}")),
    }
    server.shut_down();
    match &server.stop_failure {
        Some(error) => Err(format!("stopped, but: {error}")),
        None => Ok("stopped".into()),
    }
}

fn recording<G: Game>(server: &mut Server<G>, file: String) -> Answer {
    if !file.eq_ignore_ascii_case("off") {
        let path = expand_home(&file)?;
        server.record(&path).map_err(|error| error.to_string())?;
        return Ok(format!("recording to {}", path.display()));
    }
    let was_recording = server.stop_recording().map_err(|error| error.to_string())?;
    let answer = was_recording.then(|| "the recording has ended".into());
    answer.ok_or_else(|| "nothing is being recorded to a file".into())
}

/// No shell reads a console's line, so a leading `~` is still there.
fn expand_home(file: &str) -> Result<PathBuf, String> {
    let Ok(rest) = Path::new(file).strip_prefix("~") else {
        return Ok(file.into());
    };
    let path = std::env::home_dir().map(|home| home.join(rest));
    path.ok_or_else(|| format!("{file}: this user has no home folder"))
}

fn add_rate_commands<G: Game>(commands: &mut Commands<Server<G>>) {
    let all = ["tickrate", "physics_rate_min", "update_rate"];
    commands.add(
        "rates",
        all,
        "Sets the three rates at once",
        |server, (tick, physics, update)| set_rates(server, Rates::new(tick, physics, update)),
    );
    let summaries = [
        "Sets the ticks a second",
        "Sets the least physics steps a second",
        "Sets the updates a second",
    ];
    for (index, (name, summary)) in all.into_iter().zip(summaries).enumerate() {
        commands.add(name, ["rate"], summary, move |server, rate: u32| {
            let old = server.world().clock.rates();
            let mut new = [old.tickrate(), old.physics_rate_min(), old.update_rate()];
            new[index] = rate;
            set_rates(server, Rates::new(new[0], new[1], new[2]))
        });
    }
}

fn set_rates<G: Game>(server: &mut Server<G>, rates: Result<Rates, RatesError>) -> Answer {
    let rates = rates.map_err(|error| format!("{error}; `rates` sets all three at once"))?;
    server.set_rates(rates);
    Ok(format!("the rates are {rates}"))
}

fn help<G: Game>(server: &mut Server<G>, wanted: Option<String>) -> Answer {
    let all = (server.own_commands().help()).chain(server.simulation.commands().help());
    let is_wanted = |name: &str| {
        wanted
            .as_ref()
            .is_none_or(|wanted| wanted.eq_ignore_ascii_case(name))
    };
    let shown: Vec<_> = all.filter(|(name, ..)| is_wanted(name)).collect();
    let width = shown.iter().map(|(_, usage, _)| usage.len()).max();
    let width =
        width.ok_or_else(|| CommandError::Unknown(wanted.unwrap_or_default()).to_string())?;
    let lines = shown
        .iter()
        .map(|(_, usage, summary)| format!("{usage:width$}  {summary}"));
    Ok(lines.collect::<Vec<_>>().join("\n"))
}

fn list<G: Game>(server: &mut Server<G>, (): ()) -> Answer {
    let mut text = format!(
        "{} of {} players",
        server.gate.roster.players(),
        server.settings.max_players
    );
    if let count @ 1.. = server.gate.roster.spectators() {
        text += &format!(", {count} of {} spectators", server.settings.max_spectators);
    }
    for (player, member) in server.gate.roster.iter() {
        let link = server
            .channel_of(player)
            .map_or("leaving".into(), describe_link);
        let rooms = server.rooms();
        let room = rooms.of_player(player).filter(|_| rooms.iter().len() > 1);
        let room = room.map_or(String::new(), |world| format!("in {}, ", world.room()));
        text += &match player.is_spectator() {
            true => format!("\n{} (spectator, {link})", member.name),
            false => format!("\n{} (player {player}, {room}{link})", member.name),
        };
    }
    Ok(text)
}

fn describe_link(channel: &dyn Channel) -> String {
    let stats = channel.stats();
    let mut parts = Vec::from_iter(channel.peer_addr().map(|address| match address.port() {
        0 => address.ip().to_string(),
        _ => address.to_string(),
    }));
    parts.push(stats.link.to_string());
    parts.extend(
        stats
            .round_trip
            .map(|ping| format!("{} ms", ping.as_millis())),
    );
    parts.extend(
        channel
            .max_unreliable_bytes()
            .map(|_| format!("{} lost", stats.loss)),
    );
    parts.join(", ")
}

fn kick<G: Game>(server: &mut Server<G>, (name, reason): (String, Option<Text>)) -> Answer {
    let player = server
        .player_named(&name)
        .ok_or_else(|| format!("no player is called {name:?}"))?;
    let reason = reason.map_or("by the server's operator".into(), |Text(text)| text);
    server.disconnect(player, Disconnect::Kicked(reason));
    Ok(format!("kicked {name}"))
}

fn ban<G: Game>(server: &mut Server<G>, (name, reason): (String, Option<Text>)) -> Answer {
    check_name(&name)?;
    let player = server.player_named(&name);
    let address = player.and_then(|player| server.channel_of(player)?.peer_addr());
    server
        .gate
        .accounts
        .ban(&name, address.map(|address| address.ip()));
    let Some(player) = player else {
        return Ok(format!("banned {name}, who is not in the game"));
    };
    let reason = reason.map_or("banned".into(), |reason| format!("banned: {reason}"));
    server.disconnect(player, Disconnect::Kicked(reason));
    Ok(format!("banned {name}"))
}

fn unclaim<G: Game>(server: &mut Server<G>, name: String) -> Answer {
    if server.player_named(&name).is_some() {
        return Err(format!("{name} is in the game"));
    }
    let answer = server
        .gate
        .accounts
        .unclaim(&name)
        .then(|| format!("{name} can be claimed again"));
    answer.ok_or_else(|| format!("nobody has claimed {name:?}"))
}

fn unclaim_unused<G: Game>(
    server: &mut Server<G>,
    (minutes, old): (Option<u16>, Option<String>),
) -> Answer {
    if let Some(other) = old
        .as_ref()
        .filter(|word| !word.eq_ignore_ascii_case("old"))
    {
        return Err(format!(
            "after the minutes comes `old` or nothing, not {other:?}"
        ));
    }
    let (gate, minutes) = (&mut server.gate, minutes.unwrap_or(1));
    let playing = gate.roster.iter().map(|(_, member)| &member.key).collect();
    let names = (gate.accounts).drop_unused(u32::from(minutes) * 60, old.is_some(), &playing);
    for name in &names {
        server.happen(Cause::Forget(name));
    }
    let mut answer = format!("names freed: {}", names.len());
    if let kept @ 1.. = server.gate.accounts.old_claims() {
        answer += &format!(
            "\nnames kept because they were last used before play was timed: {kept}; \
             `unclaim_unused {minutes} old` frees those too"
        );
    }
    Ok(answer)
}

fn status<G: Game>(server: &mut Server<G>, format: Option<String>) -> Answer {
    match format {
        None => Ok(server.status().to_string()),
        Some(format) if format.eq_ignore_ascii_case("json") => Ok(server.status().to_json()),
        Some(other) => Err(format!("status takes `json` or nothing, not {other:?}")),
    }
}
