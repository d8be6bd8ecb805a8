-- A dump of a database that the release with schema 1 wrote.
CREATE TABLE public.devices (
    id text NOT NULL,
    name text NOT NULL,
    cookie_hash bytea NOT NULL,
    subscription bytea,
    created_at bigint NOT NULL,
    seen_at bigint NOT NULL
);
CREATE TABLE public.events (
    id bigint NOT NULL,
    kind text NOT NULL,
    subject text NOT NULL,
    created_at bigint NOT NULL
);
CREATE TABLE public.invitations (
    token_hash bytea NOT NULL,
    expires_at bigint NOT NULL
);
CREATE TABLE public.kills (
    machine_id text NOT NULL,
    session text NOT NULL,
    set_by text NOT NULL,
    created_at bigint NOT NULL
);
CREATE TABLE public.machines (
    id text NOT NULL,
    name text NOT NULL,
    key_hash bytea NOT NULL,
    created_at bigint NOT NULL,
    seen_at bigint NOT NULL
);
CREATE TABLE public.migrations (
    version bigint NOT NULL,
    applied_at bigint NOT NULL
);
CREATE TABLE public.questions (
    id text NOT NULL,
    seq bigint NOT NULL,
    machine_id text NOT NULL,
    machine text NOT NULL,
    session text NOT NULL,
    request_hash bytea,
    status text NOT NULL,
    content bytea NOT NULL,
    answer bytea,
    created_at bigint NOT NULL,
    expires_at bigint NOT NULL,
    settled_at bigint NOT NULL
);
CREATE TABLE public.runs (
    machine_id text NOT NULL,
    session text NOT NULL,
    agent bytea,
    seen_at bigint NOT NULL
);
CREATE TABLE public.settings (
    name text NOT NULL,
    value bytea NOT NULL
);
INSERT INTO public.devices VALUES ('815eb52f3951', 'Pixel', '\xc4031ef9aadaf943f906e69e102505739f1729285c50d92d4c3561568ba8e833', '\x11dfb0e1f69b78a53abdebf508d51e9309602296512515ca87653d2c5e0ec43c68177363f6c9ea3c275262d6fc1864d1ec2274013a574d01d6c04cff104727ea8ff8904542f9ced302bf1dd2df8d51206657bb68e68f2908527d5ce37f494ef3d20c5a0fd9a47d8a6eaf82bfe15697f2c4b3563915e3b211c0bc9e13478f34d5356b9c98cc9139e98e848064fbe186e196b08d98f538fb1e00f0e7f39c1a86ebae6ae0c581ee89127bfab8f1b856bcdb5fe2e89d0645b14e5b8c611d8a9e9d69cd16ea2c707ff598958584b52b', 1798526152079, 1798526152079);
INSERT INTO public.events VALUES (1, 'machine', 'd9c47e0faee3', 1798526151936);
INSERT INTO public.events VALUES (2, 'device', '815eb52f3951', 1798526152079);
INSERT INTO public.events VALUES (3, 'machine', 'd9c47e0faee3', 1798526152098);
INSERT INTO public.events VALUES (4, 'asked', '828aca19-f144-4557-b9c5-4b5a59124a6e', 1798526152108);
INSERT INTO public.events VALUES (5, 'settled', '828aca19-f144-4557-b9c5-4b5a59124a6e', 1798526152129);
INSERT INTO public.events VALUES (6, 'asked', 'b8d10579-2fda-442f-9507-d599a4d6bac4', 1798526152144);
INSERT INTO public.events VALUES (7, 'settled', 'b8d10579-2fda-442f-9507-d599a4d6bac4', 1798526152172);
INSERT INTO public.events VALUES (8, 'asked', '034b1754-dc54-4bfa-b4e2-7c35da8eb84a', 1798526152182);
INSERT INTO public.events VALUES (9, 'settled', '034b1754-dc54-4bfa-b4e2-7c35da8eb84a', 1798526152204);
INSERT INTO public.events VALUES (10, 'asked', '5d27c759-e9a6-49b0-bbb1-e7c2a5e2c36e', 1798526152219);
INSERT INTO public.events VALUES (11, 'settled', '5d27c759-e9a6-49b0-bbb1-e7c2a5e2c36e', 1798526152239);
INSERT INTO public.events VALUES (12, 'asked', '06514ba1-1ba7-4df9-a6a6-475bb62192c6', 1798526152250);
INSERT INTO public.events VALUES (13, 'settled', '06514ba1-1ba7-4df9-a6a6-475bb62192c6', 1798526152269);
INSERT INTO public.events VALUES (14, 'asked', 'b51f432c-1fde-48d5-98f4-f754df51a008', 1798526152282);
INSERT INTO public.events VALUES (15, 'settled', 'b51f432c-1fde-48d5-98f4-f754df51a008', 1798526153352);
INSERT INTO public.events VALUES (16, 'asked', '5651eee9-d8e0-4cf6-812a-097b384a8ac2', 1798526154310);
INSERT INTO public.events VALUES (17, 'asked', '106fc976-920f-4a3f-b692-f3543dba62b0', 1798526154338);
INSERT INTO public.events VALUES (18, 'kill', 'd9c47e0faee3', 1798526154404);
INSERT INTO public.events VALUES (19, 'settled', '106fc976-920f-4a3f-b692-f3543dba62b0', 1798526154404);
INSERT INTO public.events VALUES (20, 'policy', '', 1798526154498);
INSERT INTO public.events VALUES (21, 'asked', '8c42205a-66e8-42b0-b959-7308cbc66c01', 1798526154523);
INSERT INTO public.events VALUES (22, 'device', '815eb52f3951', 1798526154549);
INSERT INTO public.invitations VALUES ('\x50036a5f7ba4a8364515ad1f11c47941c48bb899aeffc37bd24f1d3fef70067a', 1798526751311);
INSERT INTO public.invitations VALUES ('\xb96213e094715dc47c668e2ab0684a59a2224fb13d60f4285efd6da277309ee3', 1798526754586);
INSERT INTO public.kills VALUES ('d9c47e0faee3', 'run-2', 'Pixel', 1798526154404);
INSERT INTO public.machines VALUES ('d9c47e0faee3', 'laptop', '\x459777ece6dde80e3e405a04770cb1fd0ce69d6ae30ac58ebd82a16252d1caa4', 1798526151936, 1798526152098);
INSERT INTO public.migrations VALUES (1, 1798526150942);
INSERT INTO public.questions VALUES ('828aca19-f144-4557-b9c5-4b5a59124a6e', 4, 'd9c47e0faee3', 'laptop', 'run-1', NULL, 'approved', '\xfd51ccb07659b43994855b224d301db347f9acddc8e98bd1277319730c74a901298ec0bc24f16e09073f4a25081eefd4be4150d11408376f6fe396aceeb5cb99112808b00cfebcd5905a0637aa8d5795cbb0c728019fa2a8715d0bc6debae03aafb389db0eefbc6f211afc7c397fd02aef60ee280f0d39e6dd3f34dae5a37d371ed63132627cff0bdfdc97ce8d6d3f2d95b1b12206b6b07560ca1d60c946c2c91ddf7ac886a2ff6aad5f0f882d56d1ddf126d62fefd2b60ffb0f6f9e9f49231f5e628212d71e00ba73842dfc1e34eae76e269584ba4296e00b6f6606ab57d12006887af6d5361edb91d331f0c9fea34c', '\x80105227de87d82cd86b4b41050194c3737cc94105c045f92d7182fbce52b7ad8e1a0e3cc51e484af9e85ea1a6da7351041317caf3560b3c', 1798526152108, 1798526752108, 1798526152129);
INSERT INTO public.questions VALUES ('b8d10579-2fda-442f-9507-d599a4d6bac4', 6, 'd9c47e0faee3', 'laptop', 'run-1', NULL, 'denied', '\xa9543e9570b87471b4cdfa767e4e57206bd5669fe339ecfda7c50c7f14f5e58e0d8d94ba7172593ce478f0de7ad784d0935751d7b63d872b58699477d8d798c75836506e6a9831935f6258560acc8f4218ea8128773dde22841119ca8a657d210c450e7b275f989f153395fde63faf37316424ad93f578a7ffc3789992944799e2674fb7a25152428f79c8d3', '\x453acd99a3380d1648a151355e7ed70a3c9bd511e7c0ba242bdf3818564fdfa2ed6d65d060ed46efc086a10e49db8570da35e2e3061845c53394f2a27bd3d2e4a5819a78912b390df034d7dea878b80a74fcf9ae41', 1798526152144, 1798526752144, 1798526152172);
INSERT INTO public.questions VALUES ('034b1754-dc54-4bfa-b4e2-7c35da8eb84a', 8, 'd9c47e0faee3', 'laptop', 'run-1', NULL, 'deferred', '\x4ab7bce68dafd93b14dc4eecd6ff7bf74342944cf3c157dc856f9af34325b06a3d038545145df910c270a14ea41b96ec8403705a351672964cdff60c5f60e19df29d409e8a6e7e7a7437d3236e04dd6a82fe609ea0f9c6f787558942372b5f36696135bf972a4bf1ec4cca782ad056afa8c0e86744e4d7d9a26314e96ca95d6f331494edf30cc658864f4a', '\x311289f6f24d030ec706575435c137f6b18ad9d1d25299d27aa809ed7aad1b2db38231f73c00e04cb602b1a754cd5360ce170ee112bbdd019ae1', 1798526152182, 1798526752182, 1798526152204);
INSERT INTO public.questions VALUES ('5d27c759-e9a6-49b0-bbb1-e7c2a5e2c36e', 10, 'd9c47e0faee3', 'laptop', 'run-1', NULL, 'answered', '\x0204ae79a5b92a762d9552fab4ddbc43ae4ec6a782016bd6f3c9ae9cebb57686d4bc4b9b7efaab6529c5596be00ad2cf81e96556537acf51dcb5af8d1d65744034707f1a3c3c442a3fa6e212b5cb1ff6eaba97b1b8fa38b333e38ffb1571fd9f96cf319e7c90a018a1c89960a2c51e5699b1f0db560f599939d2eb56f7511b32adc170c31b8874ab6ff5638afcb73d', '\x65274bd4fa76612f0e873174088c4e15e298ef36e0e3a00363fac8e98719031d7539143e030b29c1662ca6680a51c9b5f47d280d9b6ac82f33', 1798526152219, 1798526752219, 1798526152239);
INSERT INTO public.questions VALUES ('06514ba1-1ba7-4df9-a6a6-475bb62192c6', 12, 'd9c47e0faee3', 'laptop', 'run-1', NULL, 'withdrawn', '\x570f3fb55e19b75ec532255c83b4bd2d8d84d5fc8451096ab2b44052bf0a08568cfc274d09675caf2ae0e0a2403aedbc3f6f52aa7af450a888a8d8f883c6d114df4d4d58c20553d2c30e33cc3d1aab522e3b757de6e11558fcf8754116e55f18d2f60333d4fd6c44b50788f2ec349680adbb3200e8b1dcd14ee93026f6cc2a26b93a8c8dd1aa4f5fbb3c8fa980f49f6725', NULL, 1798526152250, 1798526752250, 1798526152269);
INSERT INTO public.questions VALUES ('b51f432c-1fde-48d5-98f4-f754df51a008', 14, 'd9c47e0faee3', 'laptop', 'run-1', NULL, 'expired', '\xf61b3c3021d99c4d89d80e6e7396a3c2180884c5209113ba6f4b2aa4961bdba80598e249b34df0fc0a56928766f98d038a03bca8f09f2c5126f531d5eba3bf331e3982092971ebd6f2cb62bb7dbfd095261cc8b3529637540c7ca318c215ea6be74bb5c94bb4221ddda6bb68e4c2cda5535b3c9a5a6448421c05f5a745ed3faf9460d8356324c815618d', NULL, 1798526152282, 1798526153280, 1798526153352);
INSERT INTO public.questions VALUES ('5651eee9-d8e0-4cf6-812a-097b384a8ac2', 16, 'd9c47e0faee3', 'laptop', '', NULL, 'told', '\xc4f2a54d12946ed7633996cb3c60f66903a7bf45e24e751eb8b3c7e4a835009873f89e321940dc46c46f2c1185849d0adf9bc6120ed2b7bc1802da08e4224e953a538a48c5cfab68e230a14978d59732e7977a9dda848fdf4e2e3f546bce1604466859005bc0cd3f7f449be3a4', NULL, 1798526154310, 1798529754310, 1798526154310);
INSERT INTO public.questions VALUES ('106fc976-920f-4a3f-b692-f3543dba62b0', 17, 'd9c47e0faee3', 'laptop', 'run-2', NULL, 'stopped', '\xc2c1abeed96735bb952b98f883996b3bfda3fb5395cfd44d79b204bc5e2e64c643325e6fbdec1188a32c3e37c78532fd67ad406fc71ddbfdaacd79a86e9573fa94104f0bb071b40c1be8df18edda66e93501a4bad3ec627be7ba81823cff7d81a277555f07c2aeb4533d7d81ffb8c46110200429e79fe76e05c3cf2ce3055eded2ac384affe53158aca8ca', '\xdd03c9bd77e5e6fa56d89ec61467231cad768a5e36f31769e45a4bcbdd5e2bf36735ad9d9304b681cabb85253ef9709ccd146a96fa804b6fa3a30a23f5c4e9acd4ab1d650c8c9f6a7c4b443c6bd77f8e7b6fa7454cb5b975a3341874407151dfa46d9554d0a17b0ca3afabbe22737f50389ca00ec29aa1e3c0fbbe23dfde6e53657be548b72a7d1795e69f48c65f2451', 1798526154338, 1798526754338, 1798526154404);
INSERT INTO public.questions VALUES ('8c42205a-66e8-42b0-b959-7308cbc66c01', 21, 'd9c47e0faee3', 'laptop', 'run-1', '\xf8ff8345109de8725c3b8a5e37a62ccd00f3de00aa2f5827b4295dd77948bc89', 'pending', '\x61aa1e21ff07e1cb9e3c7949719346e18829c6829e9de8453014bda57000965f1a4890c194533b370c479334c3414437b8ea6d9d388a6106b5163945e757111dfd7928ad8d627a68103df74c7f86b5331c66d06cabad9c948ff701d2c110a1df9fc8d2bcdcc1e5cf8e0894bda1028885d364ea5b3a571a3d98d8d937faba2ab78d429f5ec710a1758f46df2ad9935f45', NULL, 1798526154523, 1798526754523, 0);
INSERT INTO public.runs VALUES ('d9c47e0faee3', 'run-2', '\x70a7e7e2e9258c597dc06c96a1d20d70967d9b22b464cd85c5552fec538391094be762a8c21513d634', 1798526154404);
INSERT INTO public.runs VALUES ('d9c47e0faee3', 'run-1', '\xbcf01032cc183a7837340b837bc430e3de1dc184693b1ce5a15380cade92978fe97dfcf3b966cbc240', 1798526154523);
INSERT INTO public.settings VALUES ('key-check', '\x860ec20b36f31364833edeb814b836aabfc646a08443290b29ba39a6aaaf270e65');
INSERT INTO public.settings VALUES ('push-keys', '\xa07d48a92c75e3c97f72414d0d5b27fe1fd382add16c0811a6555c5b0d9009e93bcc0b2d653fc43d37e9eb194be6f49a34c3c123a3d23fec24632c3dfbdcedd7b95b27f91051f4277571ad52e0dd8f6bda930b56c3288af55e53ec64540b8913ccb61729429d8b67784806bc6d2277ff200b24c20ca1b3f507be3aa5d490087255a91033ffac6c06e70584fa250027cfcbc2f74fec6f4b409e8d8d772bcffc1d62d22e345f4226c5d2a7c847059c1def7ab314a04010404b');
INSERT INTO public.settings VALUES ('url', '\x2ddbf37017d90f3cce47a6c19fc9b5fa6c98383944f61568df5e173ed4f8521934dd3874f1f81c3fd315cae6d87018061e2f8294');
INSERT INTO public.settings VALUES ('policy', '\x9198aa0ca2f0d4176ca4f13cc926d297be256100f8b32be119cc78ed816a678a9c7d2c2e22e083329aeb3bffdf8dac2ee675dfe0dc9b1dc055a492b12f9122a3ad2985554b0ac9aabd8ee490e8a064513bdbeda92101c61ac567b04b7692d437d3787d1287fe660886b843eeac60823eb5c5b73623c894a2f314706590c22abb14829407e53fdec223125cd515249f46b1f8dac2e5826e829bfb957746f35bea08b73dabd7c795a16acdbfafb9c5695bfbbac5ab91d873438abc8ba7cec4370bfb3ed0812a87f9920568fd0667913c60ccc55d02a807d4aedebd1b11df382387151752e26c69121f33bf528af4781ca755a4cbe80ddcfbdf88e6a89eee20d84cbd32088d5e2b26ae987de5b0baea0ddd2c0f9333695a913f41');
ALTER TABLE ONLY public.devices
    ADD CONSTRAINT devices_cookie_hash_key UNIQUE (cookie_hash);
ALTER TABLE ONLY public.devices
    ADD CONSTRAINT devices_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.invitations
    ADD CONSTRAINT invitations_pkey PRIMARY KEY (token_hash);
ALTER TABLE ONLY public.kills
    ADD CONSTRAINT kills_pkey PRIMARY KEY (machine_id, session);
ALTER TABLE ONLY public.machines
    ADD CONSTRAINT machines_key_hash_key UNIQUE (key_hash);
ALTER TABLE ONLY public.machines
    ADD CONSTRAINT machines_name_key UNIQUE (name);
ALTER TABLE ONLY public.machines
    ADD CONSTRAINT machines_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.questions
    ADD CONSTRAINT questions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.questions
    ADD CONSTRAINT questions_request_hash_key UNIQUE (request_hash);
ALTER TABLE ONLY public.questions
    ADD CONSTRAINT questions_seq_key UNIQUE (seq);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (machine_id, session);
ALTER TABLE ONLY public.settings
    ADD CONSTRAINT settings_pkey PRIMARY KEY (name);
CREATE INDEX questions_by_age ON public.questions USING btree (created_at);
CREATE INDEX questions_by_expiry ON public.questions USING btree (status, expires_at);
CREATE INDEX questions_by_machine ON public.questions USING btree (machine_id, status);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_machine_id_fkey FOREIGN KEY (machine_id) REFERENCES public.machines(id) ON DELETE CASCADE;
