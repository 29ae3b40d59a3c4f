mod browser;
mod home;
mod local_server;

pub(in crate::game) use browser::{
    Exit, Notes, default_name, parameters, pick_file, publish, report_to_console, take_pasted,
    take_picked_file,
};
pub(in crate::game) use home::Home;
pub use home::{data_path, path_parser};
pub(in crate::game) use local_server::LocalServer;
pub(in crate::game) use tilewire::web::now;

pub(in crate::game) const IS_DESKTOP: bool = false;
pub(in crate::game) const F2: &str = "download the world";
pub(in crate::game) const KEYS: &[(&str, &str)] = &[("paste a link", "join that server")];

/// What is drawn for a character that the font lacks. A table of spellings would add an eighth to
/// the download.
pub(in crate::game) fn stand_in(c: char) -> &'static str {
    if c.is_control() { "" } else { "?" }
}
