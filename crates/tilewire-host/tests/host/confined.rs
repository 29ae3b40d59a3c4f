//! Servers to which the system denies descriptors or access.

use std::fs::{self, Permissions};
use std::net::TcpStream;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::Path;

use libtest_mimic::Trial;
use tilewire::Client;
use tilewire::net::{ConnectOptions, SecureChannel};

use crate::process::ServerProcess;
use crate::tally::Tally;
use crate::{ANY_PORT, command_of, run_until, start, trials};

pub(crate) fn trials() -> Vec<Trial> {
    trials![
        silent_strangers_leave_descriptors_for_a_save_and_make_room_for_a_player,
        a_save_whose_folder_cannot_be_synced_is_in_place_and_says_so,
    ]
}

fn silent_strangers_leave_descriptors_for_a_save_and_make_room_for_a_player(folder: &Path) {
    let program = std::env::current_exe().unwrap();
    for limit in [64, 256] {
        let script = format!("ulimit -n {limit} && exec \"$0\" \"$@\"");
        let flags = [
            ["-c", &script].as_slice(),
            &[program.to_str().unwrap()],
            &ANY_PORT,
        ]
        .concat();
        let mut server = ServerProcess::start(&mut command_of("sh".as_ref(), folder, &flags));
        let connect = |_| TcpStream::connect(&server.address).unwrap();
        let _strangers: Vec<_> = (0..limit * 3 / 2).map(connect).collect();
        server.wait_for_log("open files");
        assert_eq!(server.ask("save\n"), "saved");

        let link = SecureChannel::connect_with(&*server.address, ConnectOptions::new().udp(false));
        let mut ann = Client::over(Tally, link, "ann");
        run_until(&mut ann, |client, _| client.body().is_some());
        assert_eq!(server.ask("save\n"), "saved");
    }
}

fn a_save_whose_folder_cannot_be_synced_is_in_place_and_says_so(folder: &Path) {
    const NOBODY: u32 = 65534;
    let set_mode = |path: &Path, mode| fs::set_permissions(path, Permissions::from_mode(mode));
    // By this name another user can start the program, wherever it is.
    let mut command = command_of("/proc/self/exe".as_ref(), folder, &ANY_PORT);
    // No permission binds root.
    if fs::metadata(folder).unwrap().uid() == 0 {
        std::os::unix::fs::chown(folder, Some(NOBODY), None).unwrap();
        command.uid(NOBODY);
    }
    let mut server = ServerProcess::start(&mut command);
    assert_eq!(server.ask("save\n"), "saved");
    assert_eq!(server.ask("add 7\n"), "7");

    // Files can be made and renamed in it, but it cannot be opened.
    set_mode(&folder.join("world"), 0o300).unwrap();
    let answers = ["save\n", "stop\n"].map(|line| server.ask(line));
    set_mode(&folder.join("world"), 0o700).unwrap();
    for answer in &answers {
        assert!(
            answer.starts_with("error: the new save is in place"),
            "{answer}"
        );
    }
    assert!(answers[1].contains("still running"));
    server.wait_for_log("] the new save is in place");
    drop(server);
    assert_eq!(start(folder, &ANY_PORT).ask("add 0\n"), "7");
}
