mod browser;
mod home;
mod local_server;

pub(in crate::game) use browser::{Exit, parameters, publish, remembered_name, report_to_console};
pub(in crate::game) use home::Home;
pub use home::{data_path, path_parser};
pub(in crate::game) use local_server::LocalServer;
pub(in crate::game) use tilewire::web::now;

use tilewire::Disconnect;

pub(in crate::game) const F2: &str = "download the world";
pub(in crate::game) const KEYS: &[(&str, &str)] = &[("paste a link", "join that server")];

pub(in crate::game) fn explain(reason: &Disconnect) -> String {
    reason.to_string()
}
