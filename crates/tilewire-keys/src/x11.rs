//! A second connection to the X server, which hears the keys of this process's window.
//!
//! Miniquad turns a key's code into the layout's symbol, and passes on neither the code nor the
//! window. But any number of connections may listen to one window.

use std::cell::RefCell;
use std::error::Error;

use macroquad::experimental::coroutines::start_coroutine;
use macroquad::input::KeyCode;
use macroquad::window::next_frame;
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::res::{ClientIdMask, ClientIdSpec, ConnectionExt as _};
use x11rb::protocol::xproto::{ChangeWindowAttributesAux, ConnectionExt as _, EventMask, Window};
use x11rb::rust_connection::RustConnection;

use crate::keyboard::{KeyState, Keyboard};

thread_local! {
    static LISTENER: Option<RefCell<Listener>> = Listener::start().ok().map(RefCell::new);
}

struct Listener {
    connection: RustConnection,
    keyboard: Keyboard,
    /// Events are read once in a frame, so that all its questions get one answer.
    has_read: bool,
}

/// `None` where macroquad has to answer.
pub(crate) fn state(key: KeyCode) -> Option<KeyState> {
    with_current_listener(|listener| listener.keyboard.state(key))?
}

fn with_current_listener<T>(then: impl FnOnce(&mut Listener) -> T) -> Option<T> {
    LISTENER.with(|listener| {
        let mut listener = listener.as_ref()?.borrow_mut();
        listener.read();
        Some(then(&mut listener))
    })
}

impl Listener {
    fn start() -> Result<Self, Box<dyn Error>> {
        let (connection, screen) = RustConnection::connect(None)?;
        let window = own_window(&connection, screen)?;
        let events = EventMask::KEY_PRESS | EventMask::KEY_RELEASE | EventMask::FOCUS_CHANGE;
        let listen = ChangeWindowAttributesAux::new().event_mask(events);
        (connection.change_window_attributes(window, &listen)?).check()?;
        // Macroquad runs its coroutines after the game's part of each frame.
        start_coroutine::<()>(async {
            loop {
                with_current_listener(Self::end_frame);
                next_frame().await;
            }
        });
        Ok(Self {
            connection,
            keyboard: Keyboard::new(),
            has_read: false,
        })
    }

    fn read(&mut self) {
        if std::mem::replace(&mut self.has_read, true) {
            return;
        }
        while let Ok(Some(event)) = self.connection.poll_for_event() {
            match event {
                Event::KeyPress(key) => self.keyboard.press(key.detail, key.time),
                Event::KeyRelease(key) => self.keyboard.release(key.detail, key.time),
                Event::FocusOut(_) => self.keyboard.lose_focus(),
                _ => {}
            }
        }
    }

    fn end_frame(&mut self) {
        self.keyboard.end_frame();
        self.has_read = false;
    }
}

fn own_window(connection: &RustConnection, screen: usize) -> Result<Window, Box<dyn Error>> {
    let all_clients = ClientIdSpec {
        client: x11rb::NONE,
        mask: ClientIdMask::LOCAL_CLIENT_PID,
    };
    let clients = connection.res_query_client_ids(&[all_clients])?.reply()?;
    let setup = connection.setup();
    // The high bits of a window's id say which client made it.
    let is_own = |window: Window| {
        let maker = window & !setup.resource_id_mask;
        (clients.ids.iter()).any(|id| id.spec.client == maker && id.value == [std::process::id()])
    };
    let mut windows = vec![setup.roots[screen].root];
    while let Some(window) = windows.pop() {
        if is_own(window) {
            return Ok(window);
        }
        // Another program may have closed it by now.
        if let Ok(tree) = connection.query_tree(window)?.reply() {
            windows.extend(tree.children);
        }
    }
    Err("the X server knows no window of this process".into())
}
