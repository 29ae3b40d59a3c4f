//! What a request for a file is answered with.

use std::fs::{File, Metadata};
use std::io::{self, Cursor, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use percent_encoding::percent_decode_str;

#[derive(Debug)]
pub(crate) struct FileRequest {
    /// The path and the query.
    pub(super) target: String,
    pub(super) wants_body: bool,
    /// The values of `Accept-Encoding` and `If-None-Match`.
    pub(super) encodings: String,
    pub(super) known_tag: String,
    /// The pages that may show the file in a frame, as `frame-ancestors` lists them.
    pub(super) framers: String,
}

pub(crate) struct Reply {
    status: &'static str,
    /// Whole lines.
    headers: String,
    body: Box<dyn Read>,
    body_bytes: u64,
}

impl Reply {
    pub(super) fn text(status: &'static str, text: &str) -> Self {
        Self {
            status,
            headers: "Content-Type: text/plain; charset=utf-8\r\n".into(),
            body: Box::new(Cursor::new(format!("{text}\n"))),
            body_bytes: text.len() as u64 + 1,
        }
    }

    pub(super) fn write(self, wants_body: bool, out: &mut impl Write) -> io::Result<()> {
        let (status, headers, length) = (self.status, self.headers, self.body_bytes);
        write!(
            out,
            "HTTP/1.1 {status}\r\n{headers}Content-Length: {length}\r\nCache-Control: no-cache\r\n\
             X-Content-Type-Options: nosniff\r\nConnection: close\r\n\r\n"
        )?;
        if wants_body {
            io::copy(&mut self.body.take(length), out)?;
        }
        out.flush()
    }
}

impl FileRequest {
    pub(super) fn reply(&self, folder: &Path) -> Reply {
        let found = self.find(folder);
        found.unwrap_or_else(|| Reply::text("404 Not Found", "there is no such file"))
    }

    fn find(&self, folder: &Path) -> Option<Reply> {
        let (url_path, query) =
            (self.target).split_at(self.target.find('?').unwrap_or(self.target.len()));
        // Each time, since a new version may be put in place by moving a symbolic link.
        let folder = folder.canonicalize().ok()?;
        let mut path = relative_path(url_path)?;
        if url_path.ends_with('/') {
            path.push("index.html");
        } else if resolve(&folder, &path)?.is_dir() {
            let name = url_path.rsplit('/').next()?;
            let mut reply = Reply::text("302 Found", "that is a folder");
            reply.headers += &format!("Location: ./{name}/{query}\r\n");
            return Some(reply);
        }
        let plain = open(&folder, &path)?;
        let kind = mime_guess::from_path(&path).first_or_octet_stream();
        let mut packed_path = path.into_os_string();
        packed_path.push(".gz");
        let packed = open(&folder, packed_path.as_ref())
            .filter(|packed| self.takes_gzip() && modified(&packed.1) >= modified(&plain.1));
        let encoding = packed.as_ref().map_or("", |_| "Content-Encoding: gzip\r\n");
        let (file, metadata) = packed.unwrap_or(plain);

        let tag = format!("\"{:x}-{:x}\"", metadata.len(), modified(&metadata));
        let (status, body): (_, Box<dyn Read>) = match self.known_tag.contains(&tag) {
            true => ("304 Not Modified", Box::new(io::empty())),
            false => ("200 OK", Box::new(file)),
        };
        Some(Reply {
            status,
            headers: format!(
                "Content-Type: {kind}\r\n{encoding}ETag: {tag}\r\nVary: Accept-Encoding\r\n\
                 Content-Security-Policy: frame-ancestors {}\r\n",
                self.framers
            ),
            body,
            body_bytes: metadata.len(),
        })
    }

    fn takes_gzip(&self) -> bool {
        self.encodings.split(',').any(|item| item.trim() == "gzip")
    }
}

/// The path inside the folder that a URL's path names, if it is one that may be served.
pub(crate) fn relative_path(url_path: &str) -> Option<PathBuf> {
    let decoded = percent_decode_str(url_path.strip_prefix('/')?).decode_utf8();
    // On Windows these name a folder, a drive or a hidden stream.
    let decoded = decoded.ok().filter(|it| !it.contains(['\\', ':', '\0']))?;
    Some(PathBuf::from(&*decoded)).filter(|path| is_public(path))
}

fn is_public(relative: &Path) -> bool {
    relative.components().all(|component| {
        matches!(component, Component::Normal(name) if !name.as_encoded_bytes().starts_with(b"."))
    })
}

/// Follows symbolic links, as long as they end at something public in the folder.
fn resolve(folder: &Path, relative: &Path) -> Option<PathBuf> {
    let real = folder.join(relative).canonicalize().ok()?;
    is_public(real.strip_prefix(folder).ok()?).then_some(real)
}

fn open(folder: &Path, relative: &Path) -> Option<(File, Metadata)> {
    // Opening a pipe would wait for ever.
    let file = File::open(resolve(folder, relative).filter(|real| real.is_file())?).ok()?;
    let metadata = file.metadata().ok()?;
    Some((file, metadata))
}

/// In nanoseconds since 1970.
fn modified(file: &Metadata) -> u128 {
    let time = file.modified().unwrap_or(SystemTime::UNIX_EPOCH);
    (time.duration_since(SystemTime::UNIX_EPOCH)).map_or(0, |since| since.as_nanos())
}
