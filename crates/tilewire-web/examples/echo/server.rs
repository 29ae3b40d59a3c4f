use std::error::Error;
use std::time::Duration;

use clap::Parser;
use tilewire_channel::{Disconnect, Event, Hub, Limits, ListenOptions};
use tilewire_net::{SecureListener, ServerKey, WebOptions};

#[derive(Parser)]
struct Flags {
    /// The page's files
    folder: String,
    #[arg(long, default_value = "127.0.0.1:0")]
    bind: String,
    /// Lets this origin's pages in too
    #[arg(long)]
    origin: Option<String>,
    /// A certificate from an authority, and its key
    #[arg(long, num_args = 2)]
    certificate: Vec<String>,
    /// Drops a client that is silent for this many seconds
    #[arg(long, default_value_t = 30)]
    timeout: u64,
}

pub(crate) fn main() -> Result<(), Box<dyn Error>> {
    let flags = Flags::parse();
    let mut web = WebOptions::new().folder(flags.folder)?;
    if let Some(origin) = flags.origin {
        web = web.allow_origin(&origin)?;
    }
    if let [chain, key] = &flags.certificate[..] {
        web = web.certificate(chain, key)?;
    }
    let limits = Limits::server().timeout(Duration::from_secs(flags.timeout));
    let (key, options) = (ServerKey::generate(), ListenOptions::new().limits(limits));
    let listener = SecureListener::bind_web(flags.bind, &key, options, &web)?;
    let links = web.links(&key, listener.local_addr());
    println!("play in a browser: {}", links[0]);

    let (mut hub, mut buffer) = (Hub::new(), Vec::new());
    hub.attach(listener);
    loop {
        hub.wait(Duration::from_secs(1));
        hub.poll(Duration::ZERO);
        while let Some(event) = hub.receive(&mut buffer) {
            match event {
                Event::Message(id, message) if message.payload == b"kick me" => {
                    hub.close(id, Disconnect::Kicked("as asked".into()))?;
                }
                // A large one goes reliably. A link that has ended says so in the next event.
                Event::Message(id, message) => drop(hub.send_unreliable(id, message)),
                Event::Disconnected(_, reason) => println!("left: {reason}"),
                _ => {}
            }
        }
        hub.flush();
    }
}
