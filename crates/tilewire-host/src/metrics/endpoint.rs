//! Serves one page over HTTP, with a bounded number of threads and descriptors.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::thread;
use std::time::{Duration, Instant};

use prometheus_client::encoding::prometheus_text::CONTENT_TYPE;

/// One more ends the oldest, so slow scrapers cannot keep a quick one out.
const MAX_CONNECTIONS: usize = 8;
const MAX_REQUEST_BYTES: usize = 16 << 10;
const MAX_HEADERS: usize = 100;
const IDLE_TIMEOUT: Duration = Duration::from_secs(10);
/// An older page is not served: it would show a server that hangs as one that is well.
const MAX_PAGE_AGE: Duration = Duration::from_secs(10);
/// How long to wait when the system has no descriptor for a connection.
const ACCEPT_RETRY: Duration = Duration::from_millis(100);

#[derive(Clone)]
struct Page {
    text: Arc<str>,
    written: Instant,
}

#[derive(Clone)]
pub(super) struct Endpoint {
    pub(super) address: SocketAddr,
    page: Arc<Mutex<Option<Page>>>,
}

impl Endpoint {
    pub(super) fn bind(address: &str) -> io::Result<Self> {
        let listener = TcpListener::bind(address)?;
        let endpoint = Self {
            address: listener.local_addr()?,
            page: Arc::default(),
        };
        let serving = endpoint.clone();
        let thread = thread::Builder::new().name("tilewire-metrics".into());
        thread.spawn(move || serving.accept(&listener))?;
        Ok(endpoint)
    }

    pub(super) fn publish(&self, text: String) {
        let (text, written) = (text.into(), Instant::now());
        *self.page.lock().unwrap_or_else(PoisonError::into_inner) = Some(Page { text, written });
    }

    fn accept(&self, listener: &TcpListener) {
        let mut open = VecDeque::<Weak<TcpStream>>::new();
        for stream in listener.incoming() {
            let Ok(stream) = stream.map(Arc::new) else {
                thread::sleep(ACCEPT_RETRY);
                continue;
            };
            open.retain(|stream| stream.strong_count() > 0);
            if open.len() == MAX_CONNECTIONS
                && let Some(oldest) = open.pop_front().and_then(|it| it.upgrade())
            {
                oldest.shutdown(Shutdown::Both).ok();
            }
            open.push_back(Arc::downgrade(&stream));
            let endpoint = self.clone();
            // Whatever fails, the scraper sees its connection end, and reports that.
            let answer = move || endpoint.answer(&stream);
            thread::Builder::new().spawn(answer).ok();
        }
    }

    fn answer(&self, mut stream: &TcpStream) -> io::Result<()> {
        stream.set_read_timeout(Some(IDLE_TIMEOUT))?;
        stream.set_write_timeout(Some(IDLE_TIMEOUT))?;
        let (mut bytes, mut length) = ([0; MAX_REQUEST_BYTES], 0);
        let response = loop {
            let count = stream.read(&mut bytes[length..])?;
            length += count;
            let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
            let mut request = httparse::Request::new(&mut headers);
            match request.parse(&bytes[..length]).map(|it| it.is_complete()) {
                Ok(true) => {
                    let page = self.page.lock();
                    let page = page.unwrap_or_else(PoisonError::into_inner).clone();
                    let [method, target] =
                        [request.method, request.path].map(Option::unwrap_or_default);
                    break respond(method, target, page, Instant::now());
                }
                Ok(false) if count > 0 && length < MAX_REQUEST_BYTES => {}
                _ => {
                    let text = format!("expected plain HTTP, in {MAX_REQUEST_BYTES} bytes\n");
                    break head("400 Bad Request", &text) + &text;
                }
            }
        };
        stream.write_all(response.as_bytes())?;
        // Closing with unread input resets the connection, and the peer would lose the answer.
        stream.shutdown(Shutdown::Write)?;
        io::copy(&mut stream.take(MAX_REQUEST_BYTES as u64), &mut io::sink()).map(drop)
    }
}

fn respond(method: &str, target: &str, page: Option<Page>, now: Instant) -> String {
    const UNAVAILABLE: &str = "503 Service Unavailable";
    let (status, text) = match &page {
        _ if !matches!(method, "GET" | "HEAD") => ("501 Not Implemented", "use GET\n"),
        _ if target.split('?').next() != Some("/metrics") => ("404 Not Found", "see /metrics\n"),
        None => (UNAVAILABLE, "the server is loading its world\n"),
        Some(page) if now - page.written > MAX_PAGE_AGE => {
            (UNAVAILABLE, "the server's thread does not answer\n")
        }
        Some(page) => ("200 OK", &*page.text),
    };
    head(status, text) + if method == "HEAD" { "" } else { text }
}

fn head(status: &str, text: &str) -> String {
    let length = text.len();
    format!(
        "HTTP/1.1 {status}\r\nContent-Type: {CONTENT_TYPE}\r\nContent-Length: {length}\r\n\
         Connection: close\r\n\r\n"
    )
}

#[test]
fn only_a_fresh_page_is_served() {
    let (text, written) = ("up 1\n".into(), Instant::now());
    let page = Some(Page { text, written });
    let after = |seconds| written + Duration::from_secs(seconds);
    let fresh = respond("GET", "/metrics?x=1", page.clone(), after(10));
    assert!(fresh.starts_with("HTTP/1.1 200 ") && fresh.ends_with("\r\n\r\nup 1\n"));
    let head = respond("HEAD", "/metrics", page.clone(), after(0));
    assert_eq!(head + "up 1\n", fresh);
    for page in [page, None] {
        assert!(respond("GET", "/metrics", page, after(11)).starts_with("HTTP/1.1 503 "));
    }
}
