#!/bin/sh
# Put the DermDesk in this folder into the current user's applications menu.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
menu="${XDG_DATA_HOME:-$HOME/.local/share}/applications"
# A desktop entry has its own quoting for the command.
quoted=$(printf '%s' "$here" | sed 's/\\/\\\\\\\\/g; s/["`$]/\\\\&/g; s/%/%%/g')
mkdir -p "$menu"
{
    grep -v -e '^Exec=' -e '^Icon=' "$here/dermdesk.desktop"
    printf 'Exec="%s/dermdesk"\nIcon=%s/dermdesk.png\n' "$quoted" "$here"
} >"$menu/dermdesk.desktop"
echo "DermDesk is in the applications menu. To take it out, delete $menu/dermdesk.desktop."
