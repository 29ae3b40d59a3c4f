//! Any stream, cut anywhere, gives the frames and the ending that a plain reading of it gives.

#![no_main]

use libfuzzer_sys::fuzz_target;
use tilewire_codec::{Frame, FrameDecoder, FrameError, FrameReader, PacketId};

/// The format, written out with none of the codec's code.
fn reference(mut stream: &[u8]) -> (Vec<Frame<'_>>, Result<(), FrameError>) {
    let mut frames = Vec::new();
    loop {
        let length = match *stream {
            [] => return (frames, Ok(())),
            [0, length @ (0 | 1), ..] => return (frames, Err(FrameError::TooShort(length.into()))),
            [high, low, ..] => usize::from(high) * 256 + usize::from(low),
            [_] => return (frames, Err(FrameError::Truncated(1))),
        };
        let Some([high, low, payload @ ..]) = stream.get(2..2 + length) else {
            return (frames, Err(FrameError::Truncated(stream.len())));
        };
        frames.push(Frame::new(
            PacketId::new(u16::from_be_bytes([*high, *low])),
            payload,
        ));
        stream = &stream[2 + length..];
    }
}

/// Each step pushes so many bytes, and then takes at most so many frames.
fn check_decoder(stream: &[u8], steps: [(u8, u8); 6]) {
    let (frames, ending) = reference(stream);
    let (mut expected, mut decoder, mut rest) = (frames.into_iter(), FrameDecoder::new(), stream);
    let steps = steps.map(|(bytes, frames)| (usize::from(bytes), usize::from(frames % 4)));
    for (bytes, frames) in steps
        .repeat(4)
        .into_iter()
        .chain([(usize::MAX, usize::MAX)])
    {
        decoder.push(rest.split_off(..bytes.min(rest.len())).unwrap());
        for _ in 0..frames {
            let Ok(Some(frame)) = decoder.next_frame() else {
                break;
            };
            assert_eq!(Some(frame), expected.next());
        }
    }
    assert_eq!(expected.next(), None);
    assert_eq!(decoder.finish(), ending);
}

fn check_reader(stream: &[u8]) {
    let (frames, ending) = reference(stream);
    let mut reader = FrameReader::new(stream);
    for frame in frames {
        assert_eq!(reader.read_frame().unwrap(), Some(frame));
    }
    let found = reader
        .read_frame()
        .map_err(|error| error.downcast().unwrap());
    assert_eq!(found, ending.map(|()| None));
}

fuzz_target!(|input: ([(u8, u8); 6], &[u8])| {
    let (steps, stream) = input;
    check_decoder(stream, steps);
    check_reader(stream);
});
