use crate::file::FileError;

/// Why a world is not safe on the disk. After any but `NotSynced`, the previous save is as it was.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SaveError {
    /// The server was not [opened](crate::Server::open) on a folder, or has stopped.
    #[error("this server has no folder to save to")]
    NoFolder,
    /// One save is being written and another is waiting. Trying again later can help.
    #[error("earlier saves are still being written")]
    Busy,
    /// Writing failed.
    #[error(transparent)]
    File(#[from] FileError),
    /// The new save has replaced the previous one, but its folder could not be synced.
    #[error("the new save is in place, but a power cut could bring back the previous one: {0}")]
    NotSynced(FileError),
}
