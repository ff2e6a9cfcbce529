import { posix } from 'node:path';
import { isSourcePath } from '../model/path-kinds.ts';
import { ecosystemOf } from './manifests/read.ts';

// Endings that data shares, such as `.d` for make's dependencies or `.mod`, are left out.
const EXTENSIONS = new Set(
  [
    'vue svelte astro marko coffee elm purs res resi re rei ls hx as dart wat',
    'scala sc kts groovy clj cljs cljc fs fsi fsx vb bas razor cshtml',
    'cxx c++ hh hxx h++ inl ipp tpp ixx cppm m mm cu cuh ino zig nim odin v cr di vala pas pp ada adb ads asm s',
    'f for f77 f90 f95 f03 f08 cob cbl mojo carbon chpl pony hack',
    'hs lhs ml mli sml ex exs erl hrl gleam lisp cl el scm ss rkt fnl janet idr agda lean roc',
    'lua luau pl pm raku rakumod r jl pyx pxd tcl awk gd vim bash zsh ksh fish nu psm1 bat cmd vbs applescript',
    'sol vy move cairo apex cls abap sas sv svh vhd vhdl glsl hlsl wgsl metal',
  ].flatMap((line) => line.split(' ')),
);

const CODED_MANIFEST = /(^|\/)(mix\.exs|build\.(zig|sc)|project\.clj|Package(@[^/]+)?\.swift)$/;

/** Source in any programming language, whether or not it can be parsed here. A manifest is none, even if it is code. */
export function isProgramPath(path: string): boolean {
  if (CODED_MANIFEST.test(path) || ecosystemOf(path)) return false;
  return isSourcePath(path) || EXTENSIONS.has(posix.extname(path).slice(1).toLowerCase());
}
