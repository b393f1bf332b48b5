//! What a folder or an archive holds, and walking down through all of it.

use super::disc::{Disc, File};
use super::nested::{Opened, plain_path};
use crate::call::Call;
use crate::error::{Code, Error, Result};
use std::sync::Arc;

/// A file that has not been unpacked yet.
pub enum Node {
    Outermost(File),
    /// With its index in that archive.
    Member(Arc<(File, Arc<Opened>)>, usize),
}

/// How much more may be unpacked in one walk. Members that share their bytes can come to any size.
#[derive(Default)]
pub(super) struct Budget(u64);

impl Budget {
    /// What a member counts for at least, so that a great many empty ones use it up too.
    const LEAST_COST: u64 = 1024;

    pub fn for_stored(size: u64) -> Self {
        Self((512 << 20) + 64 * size)
    }

    pub fn spend(&mut self, file: &File) -> Result<()> {
        self.0 = self.0.checked_sub(file.size().max(Self::LEAST_COST)).ok_or_else(|| {
            error!(
                ImageInvalid,
                "{} and its neighbours unpack to far more than their size, as a decompression bomb would", file.path
            )
            .then("Name other files, or pass inside: false.")
        })?;
        Ok(())
    }
}

impl Disc {
    /// The disc's own files in a folder and all below it.
    pub fn in_folder(&self, name: &str) -> Vec<File> {
        let folder = format!("/{}/", plain_path(name).to_lowercase());
        let inside = |has: &dyn Fn(&str) -> bool| {
            self.files.iter().filter(|file| has(&format!("/{}", file.path.to_lowercase()))).cloned().collect::<Vec<_>>()
        };
        let from_root = inside(&|path| folder == "//" || path.starts_with(&folder));
        // Like a file, a folder may go by the end of its path.
        if from_root.is_empty() && self.reach(name).is_err() {
            inside(&|path| path.contains(&folder))
        } else {
            from_root
        }
    }

    /// The members of an archive, or of a folder in one. `None` if the path leads to neither.
    pub fn members(&self, name: &str) -> Result<Option<Vec<Node>>> {
        let (file, rest) = match self.reach(name) {
            Err(error) if error.code == Code::ArgsInvalid => return Ok(None),
            reached => reached?,
        };
        let Some(opened) = self.opened(&file)? else { return Ok(None) };
        let folder = if rest.is_empty() { rest } else { rest.to_lowercase() + "/" };
        let indices: Vec<_> =
            opened.indices().filter(|index| opened.steps[*index].to_lowercase().starts_with(&folder)).collect();
        let parent = Arc::new((file, opened));
        let members: Vec<_> = indices.into_iter().map(|index| Node::Member(parent.clone(), index)).collect();
        Ok((folder.is_empty() || !members.is_empty()).then_some(members))
    }

    /// What a folder holds, on the disc or in an archive, or else the one file.
    pub fn nodes_at(&self, name: &str) -> Result<Vec<Node>> {
        let in_folder = self.in_folder(name);
        if !in_folder.is_empty() {
            return Ok(in_folder.into_iter().map(Node::Outermost).collect());
        }
        match self.find(name) {
            Ok(file) => Ok(vec![Node::Outermost(file)]),
            Err(error) => self.members(name)?.ok_or(error),
        }
    }

    pub fn unpacked(&self, node: &Node) -> Result<File> {
        match node {
            Node::Outermost(file) if file.depth == 0 && file.replaced.is_none() => {
                Ok(self.with_replacement(file.clone()))
            }
            Node::Outermost(file) => Ok(file.clone()),
            Node::Member(parent, index) => self.member(&parent.0, &parent.1, *index),
        }
    }

    /// Shows `see` each file at or below a path, with its members if it is an archive, or why it cannot be read.
    pub fn visit(&self, call: &Call, name: &str, see: &mut Visitor) -> Result<()> {
        let size = |node: &Node| match node {
            Node::Outermost(file) => file.size(),
            Node::Member(parent, index) => self.stored_member(&parent.0, &parent.1, *index).size(),
        };
        let nodes = self.nodes_at(name)?;
        let mut budget = Budget::for_stored(nodes.iter().map(size).sum());
        nodes.iter().try_for_each(|node| self.visit_node(call, node, &mut budget, see))
    }

    fn visit_node(&self, call: &Call, node: &Node, budget: &mut Budget, see: &mut Visitor) -> Result<()> {
        call.check()?;
        let (file, opened) = match self.unpacked(node).and_then(|file| Ok((self.open_archive(&file)?, file))) {
            Ok((opened, file)) => (file, opened),
            Err(error) => return see(Err(error)),
        };
        budget.spend(&file)?;
        see(Ok((&file, opened.as_ref())))?;
        let Some(opened) = opened else { return Ok(()) };
        let parent = Arc::new((file, Arc::new(opened)));
        parent
            .1
            .indices()
            .try_for_each(|index| self.visit_node(call, &Node::Member(parent.clone(), index), budget, see))
    }
}

pub type Visitor<'a> = dyn FnMut(Result<(&File, Option<&Opened>), Error>) -> Result<()> + 'a;
