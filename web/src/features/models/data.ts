import { useQuery } from "@tanstack/react-query";
import { api, ok, type Schema } from "@/api/client";

export const efforts = ["off", "low", "medium", "high"] as const;

/** The models in use. With `offered`, each provider is also asked what it has, which is slower. */
export function useModels(offered = false) {
  return useQuery({
    queryKey: ["models", offered],
    queryFn: () => ok(api.GET("/api/models", { params: { query: { offered } } })),
    staleTime: 60_000,
  });
}

/** Every model on offer, as provider/name. */
export const offeredBy = (overview?: Schema["ModelOverview"]): string[] =>
  overview?.providers.flatMap((provider) => provider.models?.map((model) => `${provider.name}/${model.name}`) ?? []) ?? [];

/** The providers that take a key or an address, which the downloaded model does not. */
export const connectable = (overview: Schema["ModelOverview"]): Schema["ProviderStatus"][] =>
  overview.providers.filter((provider) => provider.url_setting);

export const shortName = (model: string): string => model.slice(model.lastIndexOf("/") + 1);
