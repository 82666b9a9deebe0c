import { Component, type ReactNode, Suspense } from "react";
import { Failure, Skeleton } from "./states";

/** Holds a part that is loaded on demand. After an upgrade its file is gone, and a reload mends that. */
export class Boundary extends Component<{ quiet?: boolean; children: ReactNode }, { error?: Error }> {
  state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error) {
    return { error };
  }

  render() {
    if (this.state.error) return <Failure error={this.state.error} retry={() => location.reload()} />;
    const waiting = (
      <div className="mx-auto w-full max-w-3xl px-5 py-16">
        <Skeleton />
      </div>
    );
    return <Suspense fallback={!this.props.quiet && waiting}>{this.props.children}</Suspense>;
  }
}
