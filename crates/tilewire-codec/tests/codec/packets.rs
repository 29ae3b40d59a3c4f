use std::fmt::Debug;

use tilewire_codec::{ConnectionApproved, Login, TileSet};
use tilewire_codec::{Decode, DecodePacket, Encode, EncodePacket, Packet, PacketSet};
use tilewire_codec::{DecodeErrorKind, Frame, PacketId, encode_frame, encode_payload};

const QUIT: u16 = 65_535;

#[derive(Debug, PartialEq, Encode, Decode, Packet)]
#[wire(id = 256)]
struct Blob<'a>(&'a [u8]);

#[derive(Debug, PartialEq, PacketSet)]
enum ToServer<'a, Input = u8> {
    #[wire(id = QUIT)]
    Quit,
    Login(Login<'a>),
    Blob(Blob<'a>),
    #[wire(id = 300)]
    Chat {
        team: bool,
        text: &'a str,
    },
    #[wire(id = 7)]
    Input(Input),
}

#[track_caller]
fn assert_frame<'a, P>(packet: P, mut bytes: &'a [u8])
where
    P: EncodePacket + DecodePacket<'a> + PartialEq + Debug,
{
    let mut out = Vec::new();
    encode_frame(&packet, &mut out).unwrap();
    assert_eq!(out, bytes);
    assert_eq!(
        Frame::take(&mut bytes).unwrap().unwrap().decode(),
        Ok(packet)
    );
    assert!(bytes.is_empty());
}

fn frame(id: u16, payload: &[u8]) -> Frame<'_> {
    Frame::new(PacketId::new(id), payload)
}

#[test]
fn the_standard_packets_have_their_fixed_bytes() {
    assert_frame(
        Login {
            protocol: 1,
            username: "Zoë",
        },
        b"\0\x0c\0\x01\0\0\0\x01\0\x04Zo\xc3\xab",
    );
    assert_frame(
        ConnectionApproved {
            player_id: 0x0102_0304,
        },
        &[0, 6, 0, 3, 1, 2, 3, 4],
    );
    assert_frame(
        TileSet {
            x: -2,
            y: 256,
            id: 7,
        },
        &[0, 14, 0, 33, 0xff, 0xff, 0xff, 0xfe, 0, 0, 1, 0, 0, 0, 0, 7],
    );
}

#[test]
fn a_set_uses_explicit_ids_and_those_of_wrapped_packets() {
    let login = Login {
        protocol: 2,
        username: "",
    };
    assert_frame::<ToServer>(ToServer::Quit, &[0, 2, 0xff, 0xff]);
    assert_frame::<ToServer>(ToServer::Login(login), &[0, 8, 0, 1, 0, 0, 0, 2, 0, 0]);
    assert_frame::<ToServer>(ToServer::Blob(Blob(&[9])), &[0, 4, 1, 0, 1, 9]);
    assert_frame::<ToServer>(
        ToServer::Chat {
            team: true,
            text: "a",
        },
        &[0, 6, 1, 44, 1, 0, 1, 97],
    );
    assert_frame(ToServer::Input(-2_i16), &[0, 4, 0, 7, 0xff, 0xfe]);
}

#[test]
fn an_empty_set_knows_no_id() {
    #[derive(Debug, PartialEq, PacketSet)]
    enum Silence {}
    assert_eq!(frame(1, &[]).decode_known::<Silence>(), Ok(None));
}

#[test]
fn the_caller_chooses_whether_an_unknown_id_is_skipped() {
    let unknown = frame(8, &[1, 2, 3]);
    assert_eq!(unknown.decode_known::<ToServer>(), Ok(None));
    assert_eq!(unknown.decode_known::<Login>(), Ok(None));
    let error = unknown.decode::<ToServer>().unwrap_err();
    assert_eq!(error.kind(), &DecodeErrorKind::UnknownId(unknown.id));
    assert_eq!(error.to_string(), "unknown packet id 8");
    assert!(frame(7, &[]).decode_known::<ToServer>().is_err());
}

#[test]
fn errors_name_the_packet_the_field_and_the_cause() {
    let cases: [(u16, &[u8], &str); 7] = [
        (
            1,
            &[0, 0],
            "Login.protocol: truncated: needs 4 bytes, has 2",
        ),
        (
            1,
            &[0, 0, 0, 1, 0, 5, 97],
            "Login.username: truncated: needs 5 bytes, has 1",
        ),
        (
            1,
            &[0, 0, 0, 1, 0, 1, 0xc3],
            "Login.username: text is not UTF-8",
        ),
        (1, &[0, 0, 0, 1, 0, 0, 9, 9, 9], "Login: bytes left over: 3"),
        (300, &[2, 0, 0], "Chat.team: bad bool: 2 is neither 0 nor 1"),
        (
            256,
            &[100, 0, 0],
            "Blob: too long: 100 elements cannot fit in 2 bytes",
        ),
        (QUIT, &[0], "Quit: bytes left over: 1"),
    ];
    for (id, payload, message) in cases {
        assert_eq!(
            frame(id, payload)
                .decode::<ToServer>()
                .unwrap_err()
                .to_string(),
            message
        );
    }
    let alone = frame(3, &[0; 6])
        .decode::<ConnectionApproved>()
        .unwrap_err();
    assert_eq!(alone.to_string(), "ConnectionApproved: bytes left over: 2");
}

#[test]
fn a_failed_encode_leaves_no_half_frame() {
    let mut out = vec![1, 2, 3];
    let text = &"x".repeat(65_536);
    let chat: ToServer = ToServer::Chat { team: false, text };
    let message = "Chat.text: too long: 65536 bytes, and the limit is 65535";
    assert_eq!(
        encode_frame(&chat, &mut out).unwrap_err().to_string(),
        message
    );
    assert_eq!(
        encode_payload(&chat, &mut out).unwrap_err().to_string(),
        message
    );
    assert_eq!(out, [1, 2, 3]);
}

#[test]
fn a_payload_that_outgrows_the_length_is_refused_and_never_wraps() {
    let data = vec![0; 65_531];
    let mut out = Vec::new();
    encode_frame(&Blob(&data[1..]), &mut out).unwrap();
    assert_eq!((&out[..4], out.len()), (&[0xff, 0xff, 1, 0][..], 65_537));

    let error = encode_frame(&Blob(&data), &mut out).unwrap_err();
    assert_eq!(
        error.to_string(),
        "Blob: too long: 65534 bytes, and the limit is 65533"
    );
    assert!(frame(9, &[0; 65_534]).encode(&mut out).is_err());
    assert_eq!(out.len(), 65_537);
}

#[test]
fn a_payload_apart_from_its_frame_may_have_any_size() {
    let data = vec![5; 16 << 20];
    let mut out = vec![1, 2, 3];
    let frame = encode_payload(&Blob(&data), &mut out).unwrap();
    assert_eq!((frame.id, frame.payload.len()), (Blob::ID, data.len() + 4));
    assert!(frame.decode() == Ok(Blob(&data)));
}
