import { COMPLETE_COMMAND, type Shell } from '../tool-names.ts';

const ASK = `command lapping ${COMPLETE_COMMAND} --`;

/** Each asks lapping at every Tab, so it never goes stale. Where lapping offers nothing, the shell offers files. */
export const COMPLETION_SCRIPTS: Record<Shell, string> = {
  // Written for bash 3.2, which macOS ships.
  bash: `_lapping() {
  local word rest
  COMPREPLY=()
  while read -r word rest; do
    COMPREPLY[\${#COMPREPLY[@]}]=$word
  done < <(${ASK} "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _lapping lapping
`,
  zsh: `#compdef lapping
_lapping() {
  local -a offers
  offers=(\${(f)"$(${ASK} "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#offers )); then
    offers=(\${offers/$'\\t'/:})
    _describe lapping offers
  else
    _files
  fi
}
if [[ $funcstack[1] == _lapping ]]; then _lapping; else compdef _lapping lapping; fi
`,
  fish: `function __lapping_complete
  set -l words (commandline -opc)
  set -l current (commandline -ct)
  set -e words[1]
  set -l offers (${ASK} $words "$current" 2>/dev/null)
  if set -q offers[1]
    printf '%s\\n' $offers
  else
    __fish_complete_path "$current"
  end
end
complete -c lapping -f -a '(__lapping_complete)'
`,
};
