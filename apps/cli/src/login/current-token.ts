import type { LoginFile, SavedLogin } from './saved.ts';

const RENEW_EARLY_MS = 20_000;

/** One for the whole process, since an issuer may take a refresh token only once. */
let renewing: Promise<SavedLogin> | undefined;

async function renew(file: LoginFile, login: SavedLogin & { refreshToken: string }): Promise<SavedLogin> {
  const { reasonOf, refresh } = await import('./flows.ts');
  const renewed = await refresh(login).catch((error: unknown) => {
    throw new Error(`Your sign-in could not be renewed (${reasonOf(error)}). Run \`toolgate login\`.`, {
      cause: error,
    });
  });
  file.write(renewed);
  return renewed;
}

/** The saved access token, renewed first if it is about to expire. */
export async function currentToken(file: LoginFile): Promise<string> {
  const login = file.read();
  if (!login) throw new Error('You have signed out. Run `toolgate login`.');
  const { accessToken, refreshToken, expiresAt = Infinity } = login;
  if (refreshToken === undefined || expiresAt - Date.now() > RENEW_EARLY_MS) return accessToken;
  renewing ??= renew(file, { ...login, refreshToken }).finally(() => (renewing = undefined));
  return (await renewing).accessToken;
}
