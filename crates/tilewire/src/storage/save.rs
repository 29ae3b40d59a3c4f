//! The layout of a save.

use std::io::Write;

use tilewire_codec::{decode, encode};

use crate::file::{FileError, FileErrorKind, Format, RecordWriter, Records};
use crate::game::Game;
use crate::game_world::Rooms;
use crate::gate::Accounts;
use crate::state::{Capture, Keyframe, Loader, Maps, Origin};

const FORMAT: Format = Format {
    name: "save",
    magic: *b"TWIRESAV",
    version: 2,
};
const WORLD: u8 = 1;
const ACCOUNTS: u8 = 2;

pub(crate) struct Save<G: Game> {
    pub(crate) rooms: Rooms<G>,
    pub(crate) accounts: Accounts,
    /// The file's, before any migration.
    pub(super) data_version: u32,
}

impl<G: Game> Save<G> {
    pub(crate) fn from_bytes(bytes: &[u8], game: &G) -> Result<Self, FileError> {
        read(bytes, game).map_err(|error| error.at(None))
    }

    pub(crate) fn bytes_of(rooms: &Rooms<G>, accounts: &Accounts) -> Result<Vec<u8>, FileError> {
        let mut bytes = Vec::new();
        let rooms = Capture::of(rooms).map_err(FileErrorKind::from);
        let written = rooms.and_then(|rooms| write::<G>(rooms, accounts.clone(), &mut bytes));
        written.map(|()| bytes).map_err(|error| error.at(None))
    }
}

pub(super) fn read<G: Game>(bytes: &[u8], game: &G) -> Result<Save<G>, FileErrorKind> {
    let mut records = Records::open(bytes, &FORMAT)?;
    let origin = Origin::read::<G>(&mut records)?;
    let (world, accounts) = (records.expect(WORLD)?, records.expect(ACCOUNTS)?);
    records.expect_end()?;

    let keyframe = match records.version() {
        1 => Keyframe::from_format_1(world.payload),
        _ => decode(world.payload),
    };
    let loader = Loader::new(game.clone(), &origin);
    let rooms = keyframe.and_then(|keyframe| keyframe.rooms(&loader, Maps::new()));
    Ok(Save {
        rooms: rooms.map_err(|error| world.unreadable(error))?,
        accounts: match records.version() {
            1 => Accounts::from_format_1(accounts.decode()?),
            _ => accounts.decode()?,
        },
        data_version: origin.data_version,
    })
}

pub(super) fn write<G: Game>(
    rooms: Capture<G::Tile>,
    accounts: Accounts,
    out: impl Write,
) -> Result<(), FileErrorKind> {
    // The tick has to copy what it changes for as long as these two share it, so they go first.
    let mut encoded_accounts = Vec::new();
    encode(&{ accounts }, &mut encoded_accounts)?;
    let rooms = rooms.finish()?;

    let mut records = RecordWriter::new(out, &FORMAT)?;
    records.write(Origin::KIND, &Origin::of::<G>())?;
    let no_bases = Maps::new();
    let keyframe = rooms.keyframe(&no_bases);
    records.write_with(WORLD, |out| keyframe.write_to(out))?;
    records.write_bytes(ACCOUNTS, &encoded_accounts)?;
    Ok(records.out.flush()?)
}
