# Starts the X server, then runs each line of input as a command. Every answer
# is one line: the exit status, and the output in base64.
export XAUTHORITY="$TMPDIR/xauthority"
# One entry, for any display, so that nothing outside can connect.
{ printf '\377\377\0\0\0\0\0\022MIT-MAGIC-COOKIE-1\0\020'; head -c 16 /dev/urandom; } >"$XAUTHORITY"
number=$(Xvfb -displayfd 3 -screen 0 "$1x24" -fbdir "$TMPDIR" -auth "$XAUTHORITY" -nolisten tcp -noreset \
  3>&1 >/dev/null 2>&1 </dev/null &)
[ -n "$number" ] || exit 1
export DISPLAY=":$number"
for manager in openbox xfwm4 fluxbox; do
  if command -v "$manager" >/dev/null; then
    "$manager" >/dev/null 2>&1 </dev/null &
    sleep 0.5
    break
  fi
done
newline='
'
while IFS= read -r line; do
  (eval "$line") >"$TMPDIR/answer" 2>&1 </dev/null
  echo "$? $(base64 <"$TMPDIR/answer" | tr -d "$newline")"
done
