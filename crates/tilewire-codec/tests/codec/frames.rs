use tilewire_codec::{Frame, FrameDecoder, FrameError, PacketId};

const STREAM: [u8; 10] = [0, 4, 0, 33, 8, 9, 0, 2, 0, 0];

fn holding(bytes: &[u8]) -> FrameDecoder {
    let mut decoder = FrameDecoder::new();
    decoder.push(bytes);
    decoder
}

#[test]
fn frames_that_arrive_together_come_out_one_by_one() {
    let mut decoder = holding(&STREAM);
    let first = Frame::new(PacketId::new(33), &[8, 9]);
    assert_eq!(decoder.peek_frame(), Ok(Some(first)));
    assert_eq!(decoder.next_frame(), Ok(Some(first)));
    assert_eq!(decoder.buffered_bytes(), 4);
    assert_eq!(
        decoder.next_frame(),
        Ok(Some(Frame::new(PacketId::CONTROL, &[])))
    );
    assert_eq!(decoder.next_frame(), Ok(None));
}

#[test]
fn a_stream_that_ends_inside_a_frame_is_truncated_even_right_after_the_header() {
    for end in 0..=STREAM.len() {
        let expected = match end {
            0 | 6 | 10 => Ok(()),
            ..6 => Err(FrameError::Truncated(end)),
            _ => Err(FrameError::Truncated(end - 6)),
        };
        assert_eq!(holding(&STREAM[..end]).finish(), expected);
    }
}

#[test]
fn a_length_too_short_for_an_id_fails_at_once_and_for_good() {
    for length in [0, 1] {
        let error = FrameError::TooShort(length.into());
        let mut decoder = holding(&[0, 2, 0, 5, 0, length]);
        assert!(decoder.next_frame().unwrap().is_some());
        assert_eq!(decoder.next_frame(), Err(error));
        decoder.push(&STREAM);
        assert_eq!(decoder.next_frame(), Err(error));
        assert_eq!(decoder.finish(), Err(error));
    }
}

#[test]
fn the_largest_frame_survives_arriving_byte_by_byte() {
    let frame = Frame::new(PacketId::new(9), &[7; Frame::MAX_PAYLOAD_BYTES]);
    let mut stream = Vec::new();
    frame.encode(&mut stream).unwrap();
    let mut decoder = FrameDecoder::new();
    for byte in stream {
        assert_eq!(decoder.next_frame(), Ok(None));
        decoder.push(&[byte]);
    }
    assert_eq!(decoder.next_frame(), Ok(Some(frame)));
}
