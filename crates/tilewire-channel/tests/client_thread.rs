//! The thread that all clients of a process share. One test, since each part needs it for itself.

use std::sync::Arc;
use std::task::{Wake, Waker};
use std::thread;
use std::time::Duration;

use tilewire_channel::{Channel, Disconnect, Frame, Listener, PacketId, TcpChannel, TcpListener};

const ID: PacketId = PacketId::new(9);

#[test]
fn clients_share_a_thread() {
    let mut listener = TcpListener::bind("127.0.0.1:0").unwrap();
    a_crowd_gets_every_message_in_order_and_then_its_reason(&mut listener);
    a_waker_that_panics_ends_the_links_and_later_clients_work(&mut listener);
}

/// Past 64 connections, the network threads read in batches, and the listener's does the writing.
fn a_crowd_gets_every_message_in_order_and_then_its_reason(listener: &mut TcpListener) {
    let mut links: Vec<_> = (0..80).map(|_| connect(listener)).collect();
    // The last is more than a socket takes in one write.
    let messages = [vec![1], vec![2; 300], vec![], vec![4; 400_000]];
    for (client, _) in &mut links {
        messages.iter().for_each(|message| send(client, message));
    }
    for (_, server) in &mut links {
        for _ in &messages {
            let message = receive(&mut **server).unwrap();
            send(&mut **server, &message);
        }
    }
    for (client, server) in &mut links {
        for message in &messages {
            assert!(receive(client).unwrap() == *message);
        }
        send(&mut **server, b"last words");
        server.close(Disconnect::Kicked("bye".into()));
        assert_eq!(receive(client).unwrap(), b"last words");
        assert_eq!(receive(client), Err(Disconnect::Kicked("bye".into())));
    }
}

fn a_waker_that_panics_ends_the_links_and_later_clients_work(listener: &mut TcpListener) {
    struct Faulty;
    impl Wake for Faulty {
        fn wake(self: Arc<Self>) {
            panic!("a faulty waker");
        }
    }

    let (mut bystander, mut server) = connect(listener);
    send(&mut *server, b"served");
    assert_eq!(receive(&mut bystander).unwrap(), b"served");
    let (mut client, mut server) = connect(listener);
    client.set_waker(&Waker::from(Arc::new(Faulty)));
    send(&mut *server, b"wake up");
    let lost = Disconnect::ConnectionLost("a waker panicked".into());
    assert_eq!(receive(&mut bystander), Err(lost));

    let (mut client, mut server) = connect(listener);
    send(&mut *server, b"again");
    assert_eq!(receive(&mut client).unwrap(), b"again");
}

fn connect(listener: &mut TcpListener) -> (TcpChannel, Box<dyn Channel + Send>) {
    let client = TcpChannel::connect(listener.local_addr());
    (client, eventually(|| listener.accept()))
}

fn send(channel: &mut dyn Channel, payload: &[u8]) {
    channel.send(Frame::new(ID, payload)).unwrap();
    channel.flush();
}

fn receive(channel: &mut dyn Channel) -> Result<Vec<u8>, Disconnect> {
    eventually(|| {
        let message = channel.receive().transpose()?;
        Some(message.map(|frame| frame.payload.to_vec()))
    })
}

fn eventually<T>(mut look: impl FnMut() -> Option<T>) -> T {
    for _ in 0..60_000 {
        if let Some(found) = look() {
            return found;
        }
        thread::sleep(Duration::from_millis(1));
    }
    panic!("gave up waiting");
}
