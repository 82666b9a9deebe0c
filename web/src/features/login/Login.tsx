import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { navigate, useLocationProperty } from "wouter/use-browser-location";
import { api, ok, queries, refresh, Refusal } from "@/api/client";
import { Button } from "@/ui/Button";
import { CopyLine } from "@/ui/Copy";
import { Field, Form } from "@/ui/Field";
import { Doorstep } from "@/ui/Page";
import { Notice, Problem } from "@/ui/states";
import { useText } from "./text";

/** What someone who is not logged in sees, at any address. */
export function Login({ passwordSet }: { passwordSet: boolean }) {
  const t = useText();
  const token = useLocationProperty(() => (location.pathname === "/setup" ? location.hash.slice(1) : ""));
  if (passwordSet) return <LogIn />;
  if (token) return <SetPassword token={token} />;
  return (
    <Doorstep title={t.welcome} lead={t.noLinkLead}>
      <p>{t.noLink}</p>
      <CopyLine text="hearth password reset" />
    </Doorstep>
  );
}

function LogIn() {
  const t = useText();
  const [password, setPassword] = useState("");
  const logIn = useMutation({
    mutationFn: () => ok(api.POST("/api/login", { body: { password } })),
    onSuccess() {
      queries.removeQueries({ type: "inactive" }); // what an earlier login read
      return refresh("session");
    },
  });
  return (
    <Doorstep title={t.welcomeBack} lead={t.loginLead}>
      <Form onSubmit={logIn.mutate} className="grid gap-4">
        <Field
          label={t.password}
          type="password"
          autoComplete="current-password"
          autoFocus
          required
          value={password}
          onChange={setPassword}
        />
        {logIn.error instanceof Refusal && logIn.error.status === 401 ? (
          <Notice tone="bad">{t.wrong}</Notice>
        ) : (
          <Problem error={logIn.error} />
        )}
        <Button type="submit" look="primary" busy={logIn.isPending}>
          {t.logIn}
        </Button>
      </Form>
    </Doorstep>
  );
}

function SetPassword({ token }: { token: string }) {
  const t = useText();
  const [password, setPassword] = useState("");
  const [shown, setShown] = useState(false);
  const set = useMutation({
    mutationFn: () => ok(api.POST("/api/login/setup", { body: { token, password } })),
    async onSuccess() {
      await refresh("session");
      navigate("/setup", { replace: true }); // the spent token leaves the address
    },
  });
  return (
    <Doorstep title={t.welcome} lead={t.setupLead}>
      <Form onSubmit={set.mutate} className="grid gap-4">
        <Field
          label={t.choosePassword}
          hint={t.passwordHint}
          type={shown ? "text" : "password"}
          autoComplete="new-password"
          autoFocus
          required
          minLength={8}
          value={password}
          onChange={setPassword}
        />
        <label className="flex items-center gap-2 text-sm">
          <input type="checkbox" className="size-4" checked={shown} onChange={() => setShown(!shown)} />
          {t.show}
        </label>
        <Problem error={set.error} />
        <Button type="submit" look="primary" busy={set.isPending}>
          {t.continue}
        </Button>
      </Form>
    </Doorstep>
  );
}
