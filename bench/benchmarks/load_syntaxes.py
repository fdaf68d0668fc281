"""Loads Turtle, RDF/XML and nomisma's folder of small files into lodeseek and Oxigraph."""

import argparse
import os
import shutil
from pathlib import Path

from harness import corpus, install, stores
from harness.workspace import Workspace

CONVERTERS = {
    "turtle": (".ttl", ["serdi", "-i", "ntriples", "-o", "turtle"]),
    "rdfxml": (".rdf", ["rapper", "--quiet", "--input", "ntriples", "--output", "rdfxml"]),
}
INPUTS = [*CONVERTERS, "nomisma"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--size", type=corpus.count, default="10m", help="triples (10m)")
    parser.add_argument("--files", type=corpus.count, help="of nomisma (all)")
    parser.add_argument("--inputs", nargs="+", choices=INPUTS, default=INPUTS)
    stores.add_peers_option(parser, "oxigraph")


def small_files(workspace: Workspace, most: int | None) -> Path:
    """Only the RDF/XML, since the peers skip nothing."""
    folder = workspace.folder("nomisma")
    for number, path in enumerate(corpus.files(corpus.real("nomisma"), "*.rdf")[:most]):
        shutil.copyfile(path, folder / f"{number}.rdf")
    os.sync()
    return folder


def run(options: argparse.Namespace, workspace: Workspace) -> None:
    install.debian("serdi", "raptor2-utils")
    for name in options.inputs:
        if name in CONVERTERS:
            folder = corpus.converted(corpus.generated(options.size), *CONVERTERS[name])
        else:
            folder = small_files(workspace, options.files)
        corpus.read_through(folder)
        loads = stores.load_everywhere(workspace, folder, options.peers)
        stores.print_loads(f"Loading {name}: {len(corpus.files(folder)):,} files", loads)
