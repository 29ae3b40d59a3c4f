//! From a new connection to a player: who may come in, and under which name.

mod accounts;
mod counts;
mod login;
mod passwords;
mod peer_log;
mod roster;
mod throttle;

pub(crate) use accounts::Accounts;
pub(crate) use roster::Roster;

use std::collections::BTreeMap;
use std::time::Duration;

use log::Level;
use tilewire_channel::{ConnectionId, Disconnect, Ending, Hub};
use tilewire_codec::Frame;

use self::accounts::{Claim, Owner};
use self::counts::{Counts, Refusal, Why};
use self::login::{Next, Peer, Pending};
use self::passwords::Passwords;
use self::peer_log::PeerLog;
use self::roster::{Member, Role};
use self::throttle::{Rate, Throttle};
use crate::applicant::Applicant;
use crate::game::Game;
use crate::identity::random_bytes;
use crate::ids::PlayerId;
use crate::names::saved_name;
use crate::protocol::login::{Challenge, Credentials, MAX_OLD_NAMES, Proof, Transcript};
use crate::settings::Settings;

/// An address that has used up its new claims gets another after this long.
const CLAIM_INTERVAL: Duration = Duration::from_secs(10 * 60);

type Admission = Box<dyn FnMut(&Applicant<'_>) -> Result<(), String> + Send>;
/// The game's word on a spectator.
type AdmitsSpectator<'a> = &'a dyn Fn(&Applicant<'_>) -> bool;

pub(crate) struct Gate {
    pub(crate) accounts: Accounts,
    pub(crate) roster: Roster,
    pub(crate) admission: Admission,
    /// The connections that did not log in.
    pub(crate) refusals: Counts,
    pending: BTreeMap<ConnectionId, Pending>,
    passwords: Passwords,
    new_claims: Throttle,
    log: PeerLog,
    /// The real time.
    now: Duration,
}

/// A login that has passed every check.
pub(crate) struct Pass {
    pub(crate) member: Member,
    /// The same person on an earlier link, which may have died.
    pub(crate) earlier: Option<PlayerId>,
}

/// A valid [`Proof`], with what is needed to check it against an old claim.
type Shown<'a> = (&'a Proof, &'a Transcript, &'a Challenge);

impl Gate {
    pub(crate) fn new() -> Self {
        Self {
            accounts: Accounts::default(),
            roster: Roster::new(),
            admission: Box::new(|_| Ok(())),
            refusals: counts::no_refusals(),
            pending: BTreeMap::new(),
            passwords: Passwords::new(),
            new_claims: Throttle::default(),
            log: PeerLog::new("failed logins", Level::Info, 20),
            now: Duration::ZERO,
        }
    }

    /// Tells the gate the real time.
    pub(crate) fn poll(&mut self, now: Duration) {
        let seconds = now.as_secs() - std::mem::replace(&mut self.now, now).as_secs();
        if seconds > 0 {
            let members = self.roster.iter().map(|(_, member)| member);
            for member in members.filter(|it| it.is_claimed() && !it.is_spectator) {
                let seconds = seconds.try_into().unwrap_or(u32::MAX);
                self.accounts.add_play(&member.key, &member.name, seconds);
            }
        }
        self.roster.poll(now);
        self.passwords.log.poll(now);
        self.log.poll(now);
    }

    /// Waits for a connection's login, unless it is doing so already.
    pub(crate) fn expect(&mut self, connection: ConnectionId, timeout: Duration, is_host: bool) {
        let pending = Pending::new(self.now.saturating_add(timeout), is_host);
        self.pending.entry(connection).or_insert(pending);
    }

    /// Notes that a connection has ended.
    pub(crate) fn forget(&mut self, connection: ConnectionId, reason: &Disconnect) {
        if let Some(pending) = self.pending.remove(&connection) {
            let why = pending.refusal.unwrap_or_else(|| Why::of(reason));
            *self.refusals.entry(why.word()).or_default() += 1;
            let line = format_args!("connection {connection} did not log in: {reason}");
            self.log.write(self.now, line);
        }
    }

    pub(crate) fn overdue(&self) -> Vec<ConnectionId> {
        let pending = self.pending.iter();
        let overdue = pending.filter(|(_, pending)| pending.deadline <= self.now);
        overdue.map(|(&connection, _)| connection).collect()
    }

    /// Takes a message from a connection that has not logged in.
    pub(crate) fn receive<G: Game>(
        &mut self,
        connection: ConnectionId,
        frame: Frame<'_>,
        hub: &mut Hub,
        settings: &Settings,
        admits_spectator: AdmitsSpectator<'_>,
    ) -> Result<Option<Pass>, Disconnect> {
        let outcome = self.judge::<G>(connection, frame, hub, settings, admits_spectator);
        outcome.map_err(|Refusal { why, reason }| {
            if let Some(pending) = self.pending.get_mut(&connection) {
                pending.refusal = Some(why);
            }
            reason
        })
    }

    fn judge<G: Game>(
        &mut self,
        connection: ConnectionId,
        frame: Frame<'_>,
        hub: &mut Hub,
        settings: &Settings,
        admits_spectator: AdmitsSpectator<'_>,
    ) -> Result<Option<Pass>, Refusal> {
        let (Some(pending), Some(channel)) =
            (self.pending.get_mut(&connection), hub.channel(connection))
        else {
            return Ok(None);
        };
        let peer = Peer {
            address: channel.peer_addr(),
            privacy: channel.privacy(),
            is_host: pending.is_host,
        };
        match pending.receive::<G>(frame)? {
            Next::Wait => Ok(None),
            _ if settings.password.is_some() && !peer.privacy.is_private() => Err(Why::Password.saying(
                "this server has a password, so it takes only encrypted links and not plain TCP. \
                 In a browser, use an https page or else the native game",
            )),
            Next::Challenge { name } => {
                let challenge = Challenge {
                    nonce: random_bytes(),
                    old_names: old_names(&self.accounts, &name),
                };
                // If the link has ended, the hub says so next.
                hub.send_packet(connection, &challenge).ok();
                pending.await_answer(name, challenge);
                Ok(None)
            }
            Next::Judge { name, answer } => {
                let is_spectator = pending.is_spectator;
                let (name, role) = self.identify(name, answer, peer, settings)?;
                let mut member = Member::new(connection, name, role, is_spectator);
                let earlier = self.earlier_link(&member)?;
                if is_spectator {
                    self.admit_spectator(&member, earlier, peer, settings, admits_spectator)?;
                } else {
                    self.admit_player(&member, earlier, peer, settings)?;
                }
                member.is_host = peer.is_host;
                self.pending.remove(&connection);
                Ok(Some(Pass { member, earlier }))
            }
        }
    }

    /// Checks the credentials, and says who this is: its name as the world knows it, and its role.
    fn identify(
        &mut self,
        name: String,
        answer: Option<Box<(Challenge, Credentials)>>,
        peer: Peer,
        settings: &Settings,
    ) -> Result<(String, Role), Refusal> {
        let (challenge, credentials) = answer.map(|answer| *answer).unzip();
        let Credentials { password, proof } = credentials.unwrap_or_default();
        let transcript =
            (challenge.as_ref()).and_then(|it| Transcript::new(&it.nonce, peer.privacy, &name));
        if transcript.is_none() && (password.is_some() || proof.is_some()) {
            return Err(Why::Credentials.saying("credentials are taken only over a private link"));
        }
        if !peer.is_host {
            if let Some(expected) = &settings.password {
                let given = transcript.as_ref().zip(password.as_ref());
                self.passwords.check(expected, given, peer, self.now)?;
            }
            if self.accounts.is_banned(&name, peer.group()) {
                return Err(Why::Banned.with(Ending::Banned(String::new())));
            }
        }
        let shown = (|| Some((proof.as_ref()?, transcript.as_ref()?, challenge.as_ref()?)))();
        if shown.is_some_and(|(proof, transcript, _)| !transcript.is_valid(proof)) {
            return Err(Why::Credentials.saying("the login was not signed for this server"));
        }
        // The host's name is the host's with a secret too, as when a page's world is opened natively.
        let claim = self.accounts.claims_to(&name).into_iter().next();
        let is_hosts = peer.is_host && claim.is_some_and(|claim| claim.owner == Owner::Host);
        let role = match &proof {
            Some(proof) if proof.claims_name && is_hosts => Role::Owner(Owner::Host),
            Some(proof) if proof.claims_name => Role::Owner(Owner::Key(proof.key)),
            None if peer.is_host => Role::Owner(Owner::Host),
            proof => Role::Guest(proof.as_ref().map(|proof| proof.key)),
        };
        Ok((self.spelling_for(name, role, shown)?, role))
    }

    /// The spelling under which someone in this role may play, if the name is not another's.
    fn spelling_for(
        &self,
        name: String,
        role: Role,
        shown: Option<Shown<'_>>,
    ) -> Result<String, Refusal> {
        let claims = self.accounts.claims_to(&name);
        let is_free = |claim: &&&Claim| claim.owner == Owner::Nobody;
        let own = match role {
            Role::Guest(_) => None,
            Role::Owner(owner) => (claims.iter())
                .find(|claim| claim.owner == owner || proves_old_claim(shown, claim))
                .or_else(|| claims.iter().find(is_free)),
        };
        match own {
            Some(claim) if saved_name(&claim.name) != saved_name(&name) => Ok(claim.name.clone()),
            Some(_) => Ok(name),
            None if claims.iter().all(|claim| is_free(&claim)) => Ok(name),
            None => Err(Why::Name.with(Ending::NameTaken)),
        }
    }

    /// The same person on another link, if the name is in use.
    fn earlier_link(&self, member: &Member) -> Result<Option<PlayerId>, Refusal> {
        match self.roster.with_key(&member.key) {
            Some((player, other)) if other.gives_way_to(member) => Ok(Some(player)),
            Some(_) => Err(Why::Name.with(Ending::NameTaken)),
            None => Ok(None),
        }
    }

    fn is_new_claim(&self, member: &Member) -> bool {
        let claims = self.accounts.claims_to(&member.name);
        member.is_claimed() && (claims.first()).is_none_or(|claim| claim.owner == Owner::Nobody)
    }

    /// Checks that someone who has been identified may watch. Nothing of it is recorded.
    fn admit_spectator(
        &mut self,
        member: &Member,
        earlier: Option<PlayerId>,
        peer: Peer,
        settings: &Settings,
        admits_spectator: AdmitsSpectator<'_>,
    ) -> Result<(), Refusal> {
        let applicant = Applicant {
            name: &member.name,
            address: peer.address,
            is_host: peer.is_host,
            is_guest: !member.is_claimed() || self.is_new_claim(member),
            is_spectator: true,
        };
        if settings.max_spectators == 0 || !admits_spectator(&applicant) {
            return Err(Why::Admission.saying("this server does not let you watch"));
        }
        let replaced = usize::from(earlier.is_some_and(PlayerId::is_spectator));
        if self.roster.spectators() - replaced >= settings.max_spectators {
            return Err(Why::Full.with(Disconnect::ServerFull));
        }
        (self.admission)(&applicant).map_err(|text| Why::Admission.saying(text))
    }

    /// Checks that there is room for someone who has been identified, and records its claim.
    fn admit_player(
        &mut self,
        member: &Member,
        earlier: Option<PlayerId>,
        peer: Peer,
        settings: &Settings,
    ) -> Result<(), Refusal> {
        let (name, is_new_claim) = (&member.name, self.is_new_claim(member));
        let claim_rate = Rate {
            burst: settings.new_claims_per_address,
            interval: CLAIM_INTERVAL,
        };
        if is_new_claim && !peer.is_host {
            if self.accounts.claimed_names() >= settings.max_claimed_names {
                return Err(Why::Full.saying(
                    "the server has no room for another claimed name, until its operator runs \
                     `unclaim_unused`",
                ));
            }
            if let Some(wait) = self.new_claims.wait(peer.group(), claim_rate, self.now) {
                let minutes = wait.as_secs() / 60 + 1;
                return Err(Why::Throttled.with(Ending::TooManyTries(format!(
                    "new names from your address; use one of them, or try again in {minutes} min"
                ))));
            }
        }
        let replaced = usize::from(earlier.is_some_and(|it| !it.is_spectator()));
        if self.roster.players() - replaced >= settings.max_players {
            return Err(Why::Full.with(Disconnect::ServerFull));
        }
        let applicant = Applicant {
            name,
            address: peer.address,
            is_host: peer.is_host,
            is_guest: !member.is_claimed(),
            is_spectator: false,
        };
        (self.admission)(&applicant).map_err(|text| Why::Admission.saying(text))?;

        if is_new_claim {
            self.new_claims.spend(peer.group(), claim_rate, self.now);
        }
        if let Role::Owner(owner) = member.role {
            self.accounts.claim(name, owner);
        }
        Ok(())
    }
}

/// It always begins with the name's own spelling, so that it does not show whether that is claimed.
fn old_names(accounts: &Accounts, name: &str) -> Vec<String> {
    let own = saved_name(name);
    let others = accounts.claims_to(name).into_iter();
    let others = others.filter(|it| matches!(it.owner, Owner::OldKey(_)) && it.name != own);
    let names = std::iter::once(&own).chain(others.map(|claim| &claim.name));
    names.take(MAX_OLD_NAMES).cloned().collect()
}

fn proves_old_claim(shown: Option<Shown<'_>>, claim: &Claim) -> bool {
    let (Some((proof, transcript, challenge)), Owner::OldKey(key)) = (shown, claim.owner) else {
        return false;
    };
    let index = challenge.old_names.iter().position(|it| *it == claim.name);
    index.is_some_and(|index| transcript.is_signed_by(proof, index, key))
}
