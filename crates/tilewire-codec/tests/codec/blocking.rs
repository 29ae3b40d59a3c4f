use std::collections::VecDeque;
use std::io::{self, BufWriter, ErrorKind, Read};

use tilewire_codec::{ConnectionApproved, Frame, FrameReader, FrameWriter, Login, PacketId};

const APPROVED: ConnectionApproved = ConnectionApproved { player_id: 7 };
const APPROVED_BYTES: [u8; 8] = [0, 6, 0, 3, 0, 0, 0, 7];

/// A source that gives one outcome for each `read`, and then ends.
struct Script(VecDeque<Result<&'static [u8], ErrorKind>>);

impl Read for Script {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.pop_front().unwrap_or(Ok(&[]))?.read(buffer)
    }
}

#[test]
fn what_is_written_is_read_back_until_a_clean_end() -> io::Result<()> {
    let large = Frame::new(PacketId::new(9), &[5; 20_000]);
    let mut writer = FrameWriter::new(BufWriter::new(Vec::new()));
    writer.write_frame(large)?;
    writer.write_packet(&APPROVED)?;
    writer.flush()?;
    let sink = writer.into_inner();

    let mut reader = FrameReader::new(sink.get_ref().as_slice());
    assert_eq!(reader.read_frame()?, Some(large));
    assert_eq!(reader.read_frame()?.unwrap().decode(), Ok(APPROVED));
    assert_eq!(reader.read_frame()?, None);
    Ok(())
}

#[test]
fn a_timeout_loses_nothing_and_a_whole_frame_waits_for_no_more() {
    let mut reader = FrameReader::new(Script(VecDeque::from([
        Ok(&APPROVED_BYTES[..3]),
        Err(ErrorKind::Interrupted),
        Err(ErrorKind::TimedOut),
        Ok(&APPROVED_BYTES[3..]),
        Err(ErrorKind::ConnectionReset),
    ])));
    assert_eq!(reader.read_frame().unwrap_err().kind(), ErrorKind::TimedOut);
    assert_eq!(reader.read_frame().unwrap().unwrap().decode(), Ok(APPROVED));
    assert_eq!(reader.get_ref().0.len(), 1);
}

#[test]
fn a_broken_stream_is_an_error_that_says_how() {
    let cut = FrameReader::new(&APPROVED_BYTES[..4])
        .read_frame()
        .unwrap_err();
    assert_eq!(cut.kind(), ErrorKind::UnexpectedEof);
    assert_eq!(
        cut.to_string(),
        "truncated: the stream ended 4 bytes into a frame"
    );

    let malformed = FrameReader::new(&[0, 1][..]).read_frame().unwrap_err();
    assert_eq!(malformed.kind(), ErrorKind::InvalidData);
    assert_eq!(
        malformed.to_string(),
        "frame length 1 leaves no room for a packet id"
    );
}

#[test]
fn a_packet_that_is_too_long_leaves_the_stream_usable() {
    let mut writer = FrameWriter::new(Vec::new());
    let login = Login {
        protocol: 1,
        username: &"x".repeat(65_535),
    };
    assert_eq!(
        writer.write_packet(&login).unwrap_err().kind(),
        ErrorKind::InvalidInput
    );
    writer.write_packet(&APPROVED).unwrap();
    assert_eq!(writer.into_inner(), APPROVED_BYTES);
}
