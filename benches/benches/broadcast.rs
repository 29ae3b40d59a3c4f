//! The `broadcast` benchmark: 20 packets of 32 bytes to each of 500 loopback clients, until all have
//! arrived. The same clients read for every sender, on the benchmark's thread. `tilewire` and
//! `tokio_worker` write on a second thread, and the others on that one.

use std::io::Write;
use std::net::{SocketAddr, TcpStream};
use std::time::Duration;

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use tilewire_channel::{Frame, Hub, PacketId};
use tilewire_codec::FrameReader;

const CLIENTS: usize = 500;
const PACKETS: u8 = 20;
const ID: PacketId = PacketId::new(300);

fn payload(packet: u8) -> [u8; 32] {
    [packet; 32]
}

struct Clients(Vec<FrameReader<TcpStream>>);

impl Clients {
    /// Connects them one by one, and calls `accept` after each.
    fn connect(address: SocketAddr, mut accept: impl FnMut()) -> Self {
        // Both ends are in this process, which a usual limit of 1,024 or 256 files would not hold.
        rlimit::increase_nofile_limit(4096).unwrap();
        let connect = |_| {
            let stream = TcpStream::connect(address).unwrap();
            accept();
            FrameReader::new(stream)
        };
        Self((0..CLIENTS).map(connect).collect())
    }

    /// Checks every packet, and answers pings as a real client must.
    fn receive_all(&mut self) {
        for client in &mut self.0 {
            let mut packet = 0;
            while packet < PACKETS {
                let frame = client.read_frame().unwrap().expect("the sender is there");
                if let (PacketId::CONTROL, [1, token @ ..]) = (frame.id, frame.payload) {
                    let pong = [&frame.header().unwrap()[..], &[2], token].concat();
                    client.get_ref().write_all(&pong).unwrap();
                } else {
                    assert_eq!(frame, Frame::new(ID, &payload(packet)));
                    packet += 1;
                }
            }
        }
    }
}

fn bench(criterion: &mut Criterion, name: &str, mut clients: Clients, mut send: impl FnMut()) {
    let mut group = criterion.benchmark_group("broadcast");
    group
        .sampling_mode(SamplingMode::Flat)
        .sample_size(50)
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_millis(1500));
    group.bench_function(name, |bencher| {
        bencher.iter(|| {
            send();
            clients.receive_all();
        });
    });
}

fn tilewire(criterion: &mut Criterion) {
    let mut hub = Hub::new();
    let address = hub.bind("127.0.0.1:0").unwrap();
    let clients = Clients::connect(address, || ());
    while hub.connections().len() < CLIENTS {
        hub.wait(Duration::from_secs(1));
        hub.poll(Duration::ZERO);
    }
    bench(criterion, "tilewire", clients, || {
        for packet in 0..PACKETS {
            hub.broadcast(Frame::new(ID, &payload(packet))).unwrap();
        }
        hub.flush();
    });
}

#[cfg(feature = "peers")]
mod peers {
    use std::net::TcpListener;

    use bytes::Bytes;
    use futures_util::SinkExt;
    use tokio::runtime::{Builder, Runtime};
    use tokio_util::codec::{FramedWrite, LengthDelimitedCodec};

    use super::*;

    fn connect() -> (Vec<TcpStream>, Clients) {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mut streams = Vec::new();
        let clients = Clients::connect(listener.local_addr().unwrap(), || {
            let (stream, _) = listener.accept().unwrap();
            stream.set_nodelay(true).unwrap();
            streams.push(stream);
        });
        (streams, clients)
    }

    type Sink = FramedWrite<tokio::net::TcpStream, LengthDelimitedCodec>;

    fn connect_sinks(runtime: &Runtime) -> (Vec<Sink>, Clients) {
        let _context = runtime.enter();
        let (streams, clients) = connect();
        let framed = |stream: TcpStream| {
            stream.set_nonblocking(true).unwrap();
            let stream = tokio::net::TcpStream::from_std(stream).unwrap();
            LengthDelimitedCodec::builder()
                .length_field_length(2)
                .new_write(stream)
        };
        (streams.into_iter().map(framed).collect(), clients)
    }

    /// Each packet is encoded once, and each client is flushed once.
    async fn send_all(mut sinks: Vec<Sink>) -> Vec<Sink> {
        let encode = |packet| [&ID.get().to_be_bytes()[..], &payload(packet)].concat();
        let bodies: Vec<Bytes> = (0..PACKETS).map(|packet| encode(packet).into()).collect();
        for sink in &mut sinks {
            for body in &bodies {
                sink.feed(body.clone()).await.unwrap();
            }
            SinkExt::<Bytes>::flush(sink).await.unwrap();
        }
        sinks
    }

    pub(super) fn tokio(criterion: &mut Criterion) {
        let runtime = Builder::new_current_thread().enable_io().build().unwrap();
        let (mut sinks, clients) = connect_sinks(&runtime);
        bench(criterion, "tokio", clients, || {
            sinks = runtime.block_on(send_all(std::mem::take(&mut sinks)));
        });
    }

    pub(super) fn tokio_worker(criterion: &mut Criterion) {
        let mut builder = Builder::new_multi_thread();
        let runtime = builder.worker_threads(1).enable_io().build().unwrap();
        let (sinks, clients) = connect_sinks(&runtime);
        let mut sending = runtime.spawn(async { sinks });
        bench(criterion, "tokio_worker", clients, || {
            let sinks = runtime.block_on(&mut sending).unwrap();
            sending = runtime.spawn(send_all(sinks));
        });
    }

    /// The floor: one shared buffer, and one blocking write for each client.
    pub(super) fn raw(criterion: &mut Criterion) {
        let (mut streams, clients) = connect();
        let mut bytes = Vec::new();
        bench(criterion, "raw", clients, || {
            bytes.clear();
            for packet in 0..PACKETS {
                Frame::new(ID, &payload(packet)).encode(&mut bytes).unwrap();
            }
            for stream in &mut streams {
                stream.write_all(&bytes).unwrap();
            }
        });
    }
}

#[cfg(feature = "peers")]
criterion_group!(
    benches,
    tilewire,
    peers::tokio,
    peers::tokio_worker,
    peers::raw
);
#[cfg(not(feature = "peers"))]
criterion_group!(benches, tilewire);
criterion_main!(benches);
