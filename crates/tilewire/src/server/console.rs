//! The commands that every server has.

use tilewire_channel::Disconnect;
use tilewire_tick::{Rates, RatesError};

use super::Server;
use crate::commands::{CommandError, Commands, Text, split_name};
use crate::game::Game;
use crate::identity::{check_name, printable};
use crate::simulation::Cause;
use crate::storage::PendingSave;

type Answer = Result<String, String>;

/// A command's answer, which may have to wait for a save.
pub(super) struct Reply(Result<String, CommandError>, Option<PendingSave>);

impl Reply {
    pub(super) fn wait(self) -> Result<String, CommandError> {
        let saved = self.1.map_or(Ok(()), PendingSave::wait);
        saved.map_err(|error| CommandError::Failed(format!("not saved: {error}")))?;
        self.0
    }
}

impl<G: Game> Server<G> {
    /// Runs a line as typed at a console, between two ticks, and returns its answer. `help` lists
    /// the commands. An empty line does nothing.
    pub fn command(&mut self, line: &str) -> Result<String, CommandError> {
        self.start_command(line).wait()
    }

    pub(super) fn start_command(&mut self, line: &str) -> Reply {
        let built_in = built_in();
        let answer = split_name(line).and_then(|(name, _)| match name {
            "" => Ok(String::new()),
            _ if self.is_stopped => Err(CommandError::Failed("the server has stopped".into())),
            _ if built_in.has(name) => built_in.run(self, line),
            _ if self.room.commands().has(name) => self.apply(Cause::Command(line.trim())),
            _ => Err(CommandError::Unknown(name.to_owned())),
        });
        Reply(answer, self.commanded_save.take())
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
            [],
            "Saves, tells every client, and stops",
            |server, ()| {
                server
                    .stop()
                    .map_err(|error| format!("stopped, but: {error}"))?;
                Ok("stopped".into())
            },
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
    let all = built_in::<G>().help().chain(server.room.commands().help());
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
        server.roster.len(),
        server.settings.max_players
    );
    for (player, member) in server.roster.iter() {
        let address = server.channel_of(player).and_then(|it| it.peer_addr());
        let address = address.map_or("local".into(), |address| address.to_string());
        let ping = server
            .ping(player)
            .map(|ping| format!(", {} ms", ping.as_millis()));
        text += &format!(
            "\n{} (player {}, {address}{})",
            member.name,
            player,
            ping.unwrap_or_default()
        );
    }
    Ok(text)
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

fn status<G: Game>(server: &mut Server<G>, format: Option<String>) -> Answer {
    match format {
        None => Ok(server.status().to_string()),
        Some(format) if format.eq_ignore_ascii_case("json") => Ok(server.status().to_json()),
        Some(other) => Err(format!("status takes `json` or nothing, not {other:?}")),
    }
}
